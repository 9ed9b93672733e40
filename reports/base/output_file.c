#include "reports/base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "reports/base/intern.h"
#include "reports/base/status.h"
#include "src/format/run_folder.h"

#define ACCESS_LIST "system.posix_acl_access"

enum { LINKS_MAX = 40, OWNER_ONLY = 0600, NOT_A_DESCRIPTOR = -1 };

/* Where a path leads. */
struct target {
    const char *typed, *path; /* the latter is no symbolic link */
    int descriptor;           /* of ours that it stands for, as /dev/stdout does */
    bool exists;
    struct stat status;
};

static struct target target;
static char draft[PATH_MAX];
static mode_t new_file_mode = 0666;

static void remove_draft(void)
{
    if (*draft)
        unlink(draft);
}

static void remove_draft_and_die(int signal_number)
{
    remove_draft();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* Ends in a slash. */
static const char *folder_of(const char *path)
{
    int length = (int)(file_name_of(path) - path);
    return length ? intern_format("%.*s", length, path) : "./";
}

static bool is_own_descriptor(const char *link)
{
    char folder[PATH_MAX], own[PATH_MAX];
    return realpath(folder_of(link), folder) && realpath("/proc/self/fd", own) &&
           strcmp(folder, own) == 0;
}

/* realpath() would not do: the last link may lead to a file that is yet to be made. */
static struct target find_target(const char *path)
{
    struct target found = {path, path, NOT_A_DESCRIPTOR};
    if (!path || strcmp(path, "-") == 0) {
        found.descriptor = STDOUT_FILENO;
        return found;
    }
    found.exists = stat(path, &found.status) == 0;
    if (!found.exists && errno != ENOENT)
        fail(STATUS_UNREADABLE, "cannot write %s: %s; -o names another place", path,
             strerror(errno));
    char next[PATH_MAX];
    ssize_t length;
    for (int links = 0;
         links < LINKS_MAX && (length = readlink(found.path, next, sizeof next - 1)) > 0; links++) {
        next[length] = '\0';
        if (is_own_descriptor(found.path)) {
            found.descriptor = (int)strtol(file_name_of(found.path), NULL, 10);
            break;
        }
        found.path = intern_format("%s%s", *next == '/' ? "" : folder_of(found.path), next);
    }
    return found;
}

static bool is_written_in_place(const struct target *place)
{
    return place->descriptor != NOT_A_DESCRIPTOR ||
           (place->exists && (S_ISCHR(place->status.st_mode) || S_ISFIFO(place->status.st_mode)));
}

/* Under such a name even a new or empty file would be taken for a part of the run. */
static bool has_name_of_result(const char *path, enum content content)
{
    const char *name = file_name_of(path), *folder = folder_of(path);
    bool is_of_rank = starts_with(name, "rank-") &&
                      (ends_with(name, RUN_FILE_SUFFIX) || ends_with(name, RUN_TRACE_SUFFIX) ||
                       ends_with(name, RUN_PENDING_SUFFIX));
    if (is_of_rank && access(intern_format("%s../" RUN_MARKER, folder), F_OK) == 0)
        return true;
    return (is_of_rank || strcmp(name, RUN_COMMANDS) == 0 || strcmp(name, RUN_EMPTIED) == 0 ||
            (content != CONTENT_MERGED && ends_with(name, RUN_FILE_SUFFIX))) &&
           access(intern_format("%s" RUN_MARKER, folder), F_OK) == 0;
}

/* Without a mark of ours, so that even a new one may not be recognised. */
static bool is_plain_text(enum content content)
{
    return content == CONTENT_TABLE || content == CONTENT_FOLDED || content == CONTENT_FOREIGN;
}

/* NULL, or a phrase that follows the path. Some tables and stacks can be told from a user's file
 * only by the new output, in `written`; until there is one they pass. */
static const char *why_not(const struct target *place, enum content content, const char *written)
{
    if (is_written_in_place(place))
        return NULL;
    if (place->exists && !S_ISREG(place->status.st_mode))
        return S_ISDIR(place->status.st_mode) ? "is a folder" : "is not a regular file";
    if (!place->exists || place->status.st_size == 0)
        return has_name_of_result(place->path, content) ? "has the name of one of a run's own files"
                                                        : NULL;
    enum content old = file_content(place->path);
    if (old == CONTENT_FOREIGN)
        return is_plain_text(content) && (!written || files_start_alike(place->path, written))
                   ? NULL
                   : intern_format("exists and is not %s", content_name(content));
    if (old == content || (content == CONTENT_FOREIGN && is_plain_text(old)))
        return NULL;
    return intern_format("is %s, not %s", content_name(old), content_name(content));
}

static void check(const struct target *place, enum content content, const char *written)
{
    const char *obstacle = why_not(place, content, written);
    if (obstacle)
        fail(STATUS_USAGE, "%s %s, so nothing was written there; -o names another place",
             place->typed, obstacle);
}

void output_file_check(const char *path, enum content content)
{
    struct target place = find_target(path);
    check(&place, content, NULL);
}

bool output_file_may_write(const char *path, enum content content)
{
    struct target place = find_target(path);
    return !why_not(&place, content, NULL);
}

void output_file_restrict(mode_t mode)
{
    new_file_mode &= mode | OWNER_ONLY;
}

static int create_draft(void)
{
    enum { ROOM_FOR_SUFFIX = 16 };
    char path[PATH_MAX];
    if (!path_format(path, "%s%.*s.%d.part", folder_of(target.path), NAME_MAX - ROOM_FOR_SUFFIX,
                     file_name_of(target.path), getpid()))
        return -1;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          target.exists ? OWNER_ONLY : new_file_mode);
    if (descriptor >= 0)
        memcpy(draft, path, sizeof draft);
    return descriptor;
}

FILE *output_file_open(const char *path)
{
    target = find_target(path);
    if (target.descriptor == STDOUT_FILENO)
        return stdout;
    int descriptor;
    if (target.descriptor != NOT_A_DESCRIPTOR)
        descriptor = dup(target.descriptor);
    else if (is_written_in_place(&target))
        descriptor = open(path, O_WRONLY | O_CLOEXEC);
    else
        descriptor = create_draft();
    atexit(remove_draft);
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!stream)
        fail(STATUS_UNREADABLE, "cannot write %s: %s; -o names another place", path,
             strerror(errno));
    signal(SIGINT, remove_draft_and_die);
    signal(SIGTERM, remove_draft_and_die);
    signal(SIGXFSZ, SIG_IGN);
    return stream;
}

const char *output_file_draft(void)
{
    return draft;
}

/* What the old file allowed its group must not pass to another group. */
static void inherit_permissions(const struct target *old)
{
    static char list[XATTR_SIZE_MAX];
    mode_t mode = old->status.st_mode & ACCESSPERMS;
    bool keeps_group = chown(draft, old->status.st_uid, old->status.st_gid) == 0 ||
                       chown(draft, (uid_t)-1, old->status.st_gid) == 0;
    ssize_t size = getxattr(old->path, ACCESS_LIST, list, sizeof list);
    if (size > 0)
        keeps_group &= setxattr(draft, ACCESS_LIST, list, (size_t)size, 0) == 0;
    else
        removexattr(draft, ACCESS_LIST);
    chmod(draft, keeps_group ? mode : mode & (~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3));
}

static bool put_draft_in_place(void)
{
    struct target now = find_target(target.typed);
    enum content content = file_content(draft);
    check(&now, content, draft);
    if (now.exists)
        inherit_permissions(&now);
    return rename(draft, now.path) == 0;
}

void output_file_commit(FILE *stream)
{
    if (stream == stdout)
        return;
    bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed || (*draft && !put_draft_in_place()))
        fail(STATUS_UNREADABLE, "cannot write %s: %s", target.typed, strerror(errno));
    *draft = '\0';
}
