#include "reports/load/liveness.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/files.h"

enum { MISSED_CHECKPOINTS = 4, CLOCK_SKEW_S = 60 };

static bool is_running_here(uint64_t pid)
{
    char path[PATH_MAX], status[512];
    if (!path_format(path, "/proc/%" PRIu64 "/stat", pid) ||
        !file_read_text(path, status, sizeof status))
        return false;
    const char *name_end = strrchr(status, ')');
    return name_end && !starts_with(name_end, ") Z");
}

bool entry_may_be_live(const struct entry *entry)
{
    char host[HOST_NAME_MAX + 1] = "";
    struct stat status;
    if (entry->ended != ENDED_NOT_YET || entry->in_merged_file || !entry->host)
        return false;
    gethostname(host, sizeof host - 1);
    if (strcmp(host, entry->host) == 0)
        return is_running_here(entry->pid);
    uint64_t patience_s =
        MISSED_CHECKPOINTS * entry->checkpoint_interval_ns / NS_PER_SECOND + CLOCK_SKEW_S;
    return stat(entry->path, &status) == 0 &&
           (!entry->checkpoint_interval_ns ||
            difference((uint64_t)time(NULL), (uint64_t)status.st_mtime) <= patience_s);
}

bool run_may_be_live(const struct run *run)
{
    FOR_ROWS (entry, run->entries)
        if (entry_may_be_live(entry))
            return true;
    FOR_ROWS (entry, run->starting)
        if (entry_may_be_live(entry))
            return true;
    return false;
}

bool entry_has_vanished(const struct run *run, const struct entry *entry)
{
    return entry->ended == ENDED_NOT_YET &&
           (entry->in_merged_file ? run->ended_before_merge : !entry_may_be_live(entry));
}

bool entry_was_killed(const struct run *run, const struct entry *entry)
{
    return entry->ended == ENDED_SIGNAL || entry_has_vanished(run, entry);
}

bool run_has_ended(const struct run *run)
{
    FOR_ROWS (entry, run->entries)
        if (entry->ended == ENDED_NOT_YET && !entry_has_vanished(run, entry))
            return false;
    return true;
}
