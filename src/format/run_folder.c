/* Ranks cannot talk before MPI starts, so they agree through the file system. Each works out the
 * same run id from what the launcher tells them all, joins the folder whose marker holds that id,
 * and claims its own number there. If the number is taken, the same job has been launched before:
 * the rank counts one more launch into the id and starts again, as all its fellows will. */
#include "src/format/run_folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/message.h"
#include "src/common/text.h"
#include "src/format/encoding.h"

#define ENV_SLOT "HPCPROF_SLOT"

enum { MAX_ATTEMPTS = 100000 };
enum { SHORT_TEXT_BYTES = 64 }; /* room for a few words and numbers */
enum { SHOWN_PATH_MAX = 900 };  /* leaves room in a message for the words around it */

static uint64_t unique_id(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    uint64_t process[] = {(uint64_t)getpid(), read_clock_ns(CLOCK_REALTIME)};
    return hash_bytes(hash_text(host), process, sizeof process);
}

bool run_marker_read(const char *folder, uint64_t *run_id, uint64_t *started_ns)
{
    char path[PATH_MAX], text[SHORT_TEXT_BYTES], *end;
    if (!path_format(path, "%s/" RUN_MARKER, folder) || !file_read_text(path, text, sizeof text))
        return false;
    *run_id = strtoull(text, &end, 16);
    *started_ns = strtoull(end, NULL, 10);
    return *started_ns != 0;
}

/* The folder appears by a rename with its marker already inside, so whoever sees it also sees
 * whose it is. Losing the race to another process is no failure. */
static bool publish_folder(struct run_slot *slot, const char *result_dir)
{
    char draft[PATH_MAX], marker[PATH_MAX], text[SHORT_TEXT_BYTES];
    if (!path_format(draft, "%s/.new-%016" PRIx64, result_dir, unique_id()) ||
        !path_format(marker, "%s/" RUN_MARKER, draft) || mkdir(draft, 0777) != 0)
        return false;
    int length = snprintf(text, sizeof text, "%016" PRIx64 " %" PRIu64 "\n", slot->run_id,
                          read_clock_ns(CLOCK_REALTIME));
    slot->created = file_replace(marker, text, (size_t)length) && rename(draft, slot->folder) == 0;
    if (slot->created)
        return true;
    int cause = errno;
    unlink(marker);
    rmdir(draft);
    errno = cause;
    bool has_lost_race = cause == ENOTEMPTY || cause == EEXIST;
    return has_lost_race;
}

static bool ensure_folder(struct run_slot *slot, const char *result_dir)
{
    struct stat status;
    if (lstat(slot->folder, &status) == 0)
        return true;
    return errno == ENOENT && publish_folder(slot, result_dir);
}

static bool name_folder(struct run_slot *slot, const char *result_dir, const char *name,
                        int attempt)
{
    if (attempt == 1)
        return path_format(slot->folder, "%s/%s", result_dir, name);
    return path_format(slot->folder, "%s/%s-%d", result_dir, name, attempt);
}

/* Settles on the first of NAME, NAME-2, ... that is free or already this run's. */
static bool join_folder(struct run_slot *slot, const char *result_dir, const char *name)
{
    for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
        if (!name_folder(slot, result_dir, name, attempt) || !ensure_folder(slot, result_dir))
            return false;
        uint64_t owner;
        if (run_marker_read(slot->folder, &owner, &slot->started_ns) && owner == slot->run_id)
            return true;
    }
    errno = EEXIST;
    return false;
}

static void name_by_present_time(char name[PATH_MAX])
{
    time_t now = time(NULL);
    struct tm local;
    strftime(name, PATH_MAX, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
}

/* Ranks start at different times. The first leaves its name in a link, which appears whole or not
 * at all, and the others replace theirs with that. */
static bool agree_on_name(char name[PATH_MAX], const char *result_dir, uint64_t run_id)
{
    char folder[PATH_MAX], link[PATH_MAX];
    if (!path_format(folder, "%s/.starts", result_dir) || !folder_create(folder) ||
        !path_format(link, "%s/%016" PRIx64, folder, run_id))
        return false;
    if (symlink(name, link) == 0)
        return true;
    if (errno != EEXIST)
        return false;
    ssize_t length = readlink(link, name, NAME_MAX);
    if (length <= 0)
        return false;
    name[length] = '\0';
    return true;
}

static bool join_folder_named_by_start(struct run_slot *slot, const char *result_dir,
                                       bool has_other_ranks)
{
    char name[PATH_MAX];
    name_by_present_time(name);
    if (has_other_ranks && !agree_on_name(name, result_dir, slot->run_id))
        return false;
    return join_folder(slot, result_dir, name);
}

/* Where the rank's files are: a wide job has a folder for each group of ranks. */
static bool group_folder(const struct run_slot *slot, char path[PATH_MAX])
{
    if (slot->size <= RANKS_PER_FOLDER && slot->rank < RANKS_PER_FOLDER)
        return path_format(path, "%s", slot->folder);
    unsigned long first_rank = slot->rank - slot->rank % RANKS_PER_FOLDER;
    return path_format(path, "%s/" RUN_GROUP_PREFIX "%lu", slot->folder, first_rank);
}

bool run_slot_path(const struct run_slot *slot, const char *suffix, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    return group_folder(slot, folder) &&
           path_format(path, "%s/rank-%lu%s", folder, slot->rank, suffix);
}

/* Lets `--command` tell a rank that has yet to write from one that is gone. */
static void write_placeholder(const char *path)
{
    char host[HOST_NAME_MAX + 1] = "", text[SHORT_TEXT_BYTES + sizeof host];
    gethostname(host, sizeof host - 1);
    int length = snprintf(text, sizeof text, FILE_PLACEHOLDER "%d %s\n", getpid(), host);
    file_append(path, 0, text, (size_t)length);
}

/* Fails with EEXIST if an earlier launch had this rank: its reservation is still there, or has
 * become its file, or a merge has removed the ranks' files. The claim comes first, so that a
 * reservation that is being renamed just then is seen under one name or the other. */
static bool reserve_rank(const struct run_slot *slot)
{
    char group[PATH_MAX], pending[PATH_MAX], taken[PATH_MAX], emptied[PATH_MAX];
    if (!group_folder(slot, group) || !run_slot_path(slot, RUN_PENDING_SUFFIX, pending) ||
        !run_slot_path(slot, RUN_FILE_SUFFIX, taken) ||
        !path_format(emptied, "%s/" RUN_EMPTIED, slot->folder))
        return false;
    if (!folder_create(group) || !file_claim(pending))
        return false;
    if (access(taken, F_OK) != 0 && access(emptied, F_OK) != 0) {
        write_placeholder(pending);
        return true;
    }
    unlink(pending);
    errno = EEXIST;
    return false;
}

bool run_slot_reserve(struct run_slot *slot, const char *result_dir, const char *name,
                      const struct job *job)
{
    if (!folder_create(result_dir))
        return false;
    if (!name && *job->name)
        name = job->name;
    bool has_other_ranks = *job->key && job->size != 1;
    for (uint32_t launch = 0; launch < MAX_ATTEMPTS; launch++) {
        *slot = (struct run_slot){.rank = job->rank, .size = job->size};
        slot->run_id =
            has_other_ranks ? hash_bytes(hash_text(job->key), &launch, sizeof launch) : unique_id();
        bool has_joined = name ? join_folder(slot, result_dir, name)
                               : join_folder_named_by_start(slot, result_dir, has_other_ranks);
        if (!has_joined)
            return false;
        if (reserve_rank(slot))
            return true;
        if (errno != EEXIST)
            return false;
    }
    return false;
}

void run_slot_announce(const char *shown)
{
    char text[MESSAGE_MAX];
    snprintf(text, sizeof text, "writing results to %.*s", SHOWN_PATH_MAX, shown);
    message_print("hpcprof", text);
}

bool run_slot_take(const struct run_slot *slot, char path[PATH_MAX])
{
    char pending[PATH_MAX];
    return run_slot_path(slot, RUN_PENDING_SUFFIX, pending) &&
           run_slot_path(slot, RUN_FILE_SUFFIX, path) && rename(pending, path) == 0;
}

bool run_slot_add_process(const struct run_slot *slot, char path[PATH_MAX])
{
    char suffix[SHORT_TEXT_BYTES];
    snprintf(suffix, sizeof suffix, RUN_PROCESS_INFIX "%016" PRIx64 RUN_FILE_SUFFIX, unique_id());
    return run_slot_path(slot, suffix, path);
}

void run_slot_describe(const struct run_slot *slot, char *text, size_t size)
{
    snprintf(text, size, ENV_SLOT "=%" PRIu64 " %" PRIu64 " %lu %lu %s", slot->run_id,
             slot->started_ns, slot->rank, slot->size, slot->folder);
}

void run_slot_export(const struct run_slot *slot)
{
    char text[RUN_SLOT_TEXT_MAX];
    run_slot_describe(slot, text, sizeof text);
    setenv(ENV_SLOT, text + strlen(ENV_SLOT "="), 1);
}

bool run_slot_import(struct run_slot *slot)
{
    char *text = getenv(ENV_SLOT);
    if (!text)
        return false;
    *slot = (struct run_slot){0};
    slot->run_id = strtoull(text, &text, 10);
    slot->started_ns = strtoull(text, &text, 10);
    slot->rank = strtoul(text, &text, 10);
    slot->size = strtoul(text, &text, 10);
    if (*text != ' ')
        return false;
    text_copy(slot->folder, sizeof slot->folder, text + 1);
    return true;
}
