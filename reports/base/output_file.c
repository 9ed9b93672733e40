#include "reports/base/output_file.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reports/base/status.h"
#include "src/common/files.h"

static const char *target;
static char draft[PATH_MAX];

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

FILE *output_file_open(const char *path)
{
    target = path;
    if (!path || strcmp(path, "-") == 0)
        return stdout;
    /* A device or a pipe must be written to, not replaced. */
    struct stat status;
    bool in_place = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    FILE *stream = NULL;
    if (in_place)
        stream = fopen(path, "we");
    else if (path_format(draft, "%s.%d.part", path, getpid()))
        stream = fopen(draft, "wxe");
    if (!stream)
        fail(STATUS_UNREADABLE, "cannot write %s: %s; -o names another place", path,
             strerror(errno));
    atexit(remove_draft);
    signal(SIGINT, remove_draft_and_die);
    signal(SIGTERM, remove_draft_and_die);
    signal(SIGXFSZ, SIG_IGN);
    return stream;
}

const char *output_file_draft(void)
{
    return draft;
}

void output_file_commit(FILE *stream)
{
    if (stream == stdout)
        return;
    bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed || (*draft && rename(draft, target) != 0))
        fail(STATUS_UNREADABLE, "cannot write %s: %s", target, strerror(errno));
    *draft = '\0';
}
