#include "reports/analysis/fates.h"

#include "reports/load/liveness.h"

/* As a script does with a monitor that it has started. */
static bool was_dismissed(const struct selection *selection, const struct entry *chosen)
{
    if (!(chosen->flags & PROCESS_ENDED_BY_PARENT) || chosen->flags & PROCESS_USED_MPI)
        return false;
    FOR_CHILDREN (other, selection, chosen)
        if (other->pid == chosen->parent_pid && other->flags & PROCESS_LAUNCHED &&
            other->ended == ENDED_EXIT && strcmp(other->program, "timeout") != 0)
            return true;
    return false;
}

/* The process that keeps the rank from being finished, or NULL. Without MPI a rank is its whole
 * script, and a step that has finished proves nothing. */
static const struct entry *find_unfinished(const struct selection *selection,
                                           const struct entry *chosen)
{
    if (!entry_is_whole(chosen) && !was_dismissed(selection, chosen))
        return chosen;
    if (chosen->flags & PROCESS_USED_MPI)
        return NULL;
    FOR_CHILDREN (child, selection, chosen)
        if (child->flags & PROCESS_LAUNCHED && !entry_is_whole(child))
            return child;
    return NULL;
}

static enum fate fate_of_unfinished(const struct run *run, const struct entry *process)
{
    if (process->ended == ENDED_ABORT)
        return FATE_ABORTED;
    if (process->ended != ENDED_NOT_YET || entry_has_vanished(run, process))
        return FATE_KILLED;
    return FATE_RUNNING;
}

static bool was_killed_afterwards(const struct selection *selection, const struct entry *chosen)
{
    if (!(chosen->flags & PROCESS_FINALIZED))
        return false;
    FOR_CHILDREN (other, selection, chosen)
        if (other->flags & PROCESS_LAUNCHED && entry_was_killed(selection->run, other))
            return true;
    return entry_was_killed(selection->run, chosen);
}

static bool has_left_early(const struct entry *entry)
{
    return entry->flags & PROCESS_USED_MPI && !(entry->flags & PROCESS_FINALIZED) &&
           entry->ended == ENDED_EXIT && entry->mpi_edges_cpu_ns;
}

/* Frees the set. */
static const char *put_in_words(struct rank_set *ranks)
{
    const char *subject = ranks->ranges.count ? rank_set_subject(ranks) : NULL;
    free(ranks->ranges.rows);
    return subject;
}

struct fates fates_of(const struct selection *selection)
{
    const struct run *run = selection->run;
    struct rank_set by_fate[FATES] = {0}, unfinished = {0};
    FOR_ROWS (entry, run->entries) {
        if (!selection_has(selection, entry) || entry->problem)
            continue;
        uint64_t rank = entry->rank;
        const struct entry *process = find_unfinished(selection, entry);
        if (process) {
            rank_set_add(&unfinished, rank, rank);
            rank_set_add(&by_fate[fate_of_unfinished(run, process)], rank, rank);
        } else if (was_killed_afterwards(selection, entry)) {
            rank_set_add(&by_fate[FATE_KILLED_AFTERWARDS], rank, rank);
        } else if (has_left_early(entry)) {
            rank_set_add(&by_fate[FATE_LEFT_EARLY], rank, rank);
        }
    }
    struct fates fates = {.unfinished = put_in_words(&unfinished)};
    for (int fate = 0; fate < FATES; fate++)
        fates.ranks[fate] = put_in_words(&by_fate[fate]);
    return fates;
}
