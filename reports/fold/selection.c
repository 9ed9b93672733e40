#include "reports/fold/selection.h"

#include <inttypes.h>
#include <math.h>

#include "reports/base/status.h"
#include "reports/fold/books.h"
#include "reports/load/liveness.h"

/* In an MPI job a rank's script is no substitute for its lost MPI process. */
static bool has_mpi(const struct run *run)
{
    FOR_ROWS (entry, run->entries)
        if (entry->flags & PROCESS_USED_MPI)
            return true;
    return false;
}

static bool is_eligible(const struct query *query, const struct entry *entry, bool in_mpi_job)
{
    if (query->ranks.ranges.count && !rank_set_has(&query->ranks, entry->rank))
        return false;
    if (query->program)
        return strcmp(file_name_of(query->program), entry->program) == 0;
    return !in_mpi_job || entry->flags & (PROCESS_USED_MPI | PROCESS_IS_TARGET);
}

enum { PROGRAMS_NAMED = 6 };

static const char *list_programs(const struct run *run)
{
    struct notes names = {0};
    for (size_t i = 0; i < run->entries.count && names.list.count < PROGRAMS_NAMED; i++)
        notes_push(&names, run->entries.rows[i].program);
    const char *list = notes_join(&names, ", ");
    free(names.list.rows);
    return list;
}

static bool is_whole(const struct entry *entry)
{
    return entry->flags & PROCESS_FINALIZED || entry->ended == ENDED_EXIT ||
           entry->ended == ENDED_EXEC;
}

/* Spans start together, whatever the hosts' clocks say; ring buffers' windows do not. */
static uint64_t end_of(const struct entry *entry, bool by_clock)
{
    return by_clock ? entry->written_ns : entry->elapsed_ns;
}

uint64_t selection_excess_ns(const struct selection *selection, const struct entry *entry)
{
    const struct entry *earliest = selection->earliest;
    bool by_clock = earliest && (entry->window_start_ns || earliest->window_start_ns);
    uint64_t excess =
        earliest ? difference(end_of(entry, by_clock), end_of(earliest, by_clock)) : 0;
    return excess > entry->elapsed_ns / 200 ? excess : 0;
}

static void choose(struct selection *selection, const struct entry *entry)
{
    const struct entry *earliest = selection->earliest;
    selection->chosen[entry - selection->run->entries.rows] = true;
    if (selection_program(selection, entry) == (int)selection->programs.count)
        ARRAY_PUSH(selection->programs, entry->program);
    selection->extent.ranks++;
    selection->extent.elapsed_ns = LARGER(selection->extent.elapsed_ns, entry->elapsed_ns);
    if (!is_whole(entry) && (!earliest || end_of(entry, entry->window_start_ns) <
                                              end_of(earliest, entry->window_start_ns)))
        selection->earliest = entry;
}

static void check_window(const struct run *run, const struct query *query)
{
    double start_s = INFINITY, end_s = 0;
    FOR_ROWS (entry, run->entries) {
        start_s = fmin(start_s, (double)entry->span_start_ns / 1e9);
        end_s = fmax(end_s, (double)(entry->span_start_ns + entry->elapsed_ns) / 1e9);
    }
    if (query->from_s >= end_s || (query->to_s > 0 && query->to_s <= start_s))
        fail(STATUS_USAGE,
             "that window lies outside what was measured, which is from %.3f s to %.3f s after the "
             "launch",
             start_s, end_s);
}

void selection_make(struct selection *selection, struct run *run, const struct query *query)
{
    *selection = (struct selection){run, query, xcalloc(run->entries.count + 1, sizeof(bool))};
    bool in_mpi_job = has_mpi(run);
    const struct entry *last = NULL;
    FOR_ROWS (entry, run->entries) {
        if ((last && last->rank == entry->rank) || !is_eligible(query, entry, in_mpi_job))
            continue;
        last = entry;
        choose(selection, entry);
    }
    selection->extent.ranks_expected = run->ranks_expected;
    if (query_has_window(query))
        check_window(run, query);
    if (!last && query->program)
        fail(STATUS_USAGE, "no selected rank ran '%s'; the run has: %s", query->program,
             list_programs(run));
    if (!last && query->ranks.ranges.count)
        fail(STATUS_USAGE, "--ranks %s matches no result; the run has ranks 0 to %" PRIu64,
             rank_set_format(&query->ranks), run->ranks_expected - 1);
}

void selection_free(struct selection *selection)
{
    free(selection->chosen);
    free(selection->programs.rows);
}

/* With --program, a process that is not the rank's main one brings only its like. */
struct entry *selection_next_child(const struct selection *selection, const struct entry *chosen,
                                   struct entry *previous)
{
    const entries *all = &selection->run->entries;
    bool is_main = chosen == all->rows || chosen[-1].rank != chosen->rank;
    for (struct entry *entry = (previous ? previous : &all->rows[chosen - all->rows]) + 1;
         entry < all->rows + all->count && entry->rank == chosen->rank; entry++)
        if (is_main || entry->program == chosen->program)
            return entry;
    return NULL;
}

int selection_program(const struct selection *selection, const struct entry *entry)
{
    size_t bit = 0;
    while (bit < SMALLER(selection->programs.count, PROGRAM_BITS - 1) &&
           selection->programs.rows[bit] != entry->program)
        bit++;
    return (int)bit;
}

static void find_missing(const struct run *run, struct rank_set *missing)
{
    bool in_mpi_job = has_mpi(run);
    uint64_t next = 0;
    FOR_ROWS (entry, run->entries) {
        if (entry->problem || !is_eligible(&(struct query){0}, entry, in_mpi_job))
            continue;
        if (entry->rank > next)
            rank_set_add(missing, next, entry->rank - 1);
        next = entry->rank + 1;
    }
    if (next < run->ranks_expected)
        rank_set_add(missing, next, run->ranks_expected - 1);
}

/* As a script does with a monitor that it has started. */
static bool was_dismissed(const struct selection *selection, const struct entry *chosen)
{
    for (struct entry *other = NULL; chosen->flags & PROCESS_ENDED_BY_PARENT &&
                                     !(chosen->flags & PROCESS_USED_MPI) &&
                                     (other = selection_next_child(selection, chosen, other));)
        if (other->pid == chosen->parent_pid && other->flags & PROCESS_LAUNCHED &&
            other->ended == ENDED_EXIT && strcmp(other->program, "timeout") != 0)
            return true;
    return false;
}

static bool was_killed(const struct run *run, const struct entry *entry)
{
    return entry->ended == ENDED_SIGNAL || entry_has_vanished(run, entry);
}

/* For a rank whose span is whole. */
static bool was_killed_afterwards(const struct selection *selection, const struct entry *chosen)
{
    if (!(chosen->flags & PROCESS_FINALIZED))
        return false;
    for (struct entry *other = NULL; (other = selection_next_child(selection, chosen, other));)
        if (other->flags & PROCESS_LAUNCHED && was_killed(selection->run, other))
            return true;
    return was_killed(selection->run, chosen);
}

static bool has_left_early(const struct entry *entry)
{
    return (entry->flags & (PROCESS_USED_MPI | PROCESS_FINALIZED)) == PROCESS_USED_MPI &&
           entry->ended == ENDED_EXIT && entry->mpi_edges_cpu_ns;
}

/* Without MPI a rank is its whole script, and a step that has finished proves nothing. */
static const struct entry *find_unfinished(const struct selection *selection,
                                           const struct entry *chosen)
{
    if (!is_whole(chosen) && !was_dismissed(selection, chosen))
        return chosen;
    for (struct entry *child = NULL; !(chosen->flags & PROCESS_USED_MPI) &&
                                     (child = selection_next_child(selection, chosen, child));)
        if (child->flags & PROCESS_LAUNCHED && !is_whole(child))
            return child;
    return NULL;
}

static enum fate fate_of(const struct run *run, const struct entry *unfinished)
{
    if (unfinished->ended == ENDED_ABORT)
        return FATE_ABORTED;
    return unfinished->ended != ENDED_NOT_YET || entry_has_vanished(run, unfinished) ? FATE_KILLED
                                                                                     : FATE_RUNNING;
}

static void describe_fates(const struct selection *selection, struct coverage *coverage,
                           struct rank_set *unfinished)
{
    const struct run *run = selection->run;
    struct rank_set by_fate[FATES] = {0};
    FOR_ROWS (entry, run->entries) {
        if (!selection->chosen[entry - run->entries.rows] || entry->problem)
            continue;
        const struct entry *process = find_unfinished(selection, entry);
        enum fate fate = process                                   ? fate_of(run, process)
                         : was_killed_afterwards(selection, entry) ? FATE_KILLED_AFTERWARDS
                         : has_left_early(entry)                   ? FATE_LEFT_EARLY
                                                                   : FATES;
        if (process)
            rank_set_add(unfinished, entry->rank, entry->rank);
        if (fate != FATES)
            rank_set_add(&by_fate[fate], entry->rank, entry->rank);
    }
    for (int fate = 0; fate < FATES; fate++) {
        if (by_fate[fate].ranges.count)
            coverage->ranks_with_fate[fate] = rank_set_subject(&by_fate[fate]);
        free(by_fate[fate].ranges.rows);
    }
}

/* A shell around an MPI program is not worth a note. */
static void note_children(const struct selection *selection, struct notes *notes)
{
    const struct run *run = selection->run;
    struct notes names = {0}, killed = {0};
    FOR_ROWS (entry, run->entries)
        for (struct entry *child = NULL; selection->chosen[entry - run->entries.rows] &&
                                         (child = selection_next_child(selection, entry, child));) {
            bool is_script =
                (child->flags & (PROCESS_LAUNCHED | PROCESS_IS_TARGET)) == PROCESS_LAUNCHED;
            if (names.list.count < PROGRAMS_NAMED &&
                !(is_script && entry->flags & PROCESS_USED_MPI))
                notes_push(&names, child->program);
            if (killed.list.count < PROGRAMS_NAMED && was_killed(run, child) &&
                !(child->flags & (PROCESS_LAUNCHED | PROCESS_ENDED_BY_PARENT)))
                notes_push(&killed, child->program);
        }
    if (names.list.count)
        notes_add(notes,
                  "Other processes ran too (%s). They count in hotspots and callgraph only; "
                  "--program selects one.",
                  notes_join(&names, ", "));
    if (killed.list.count)
        notes_add(notes, "Some of them crashed or were ended by a signal (%s).",
                  notes_join(&killed, ", "));
    free(names.list.rows);
    free(killed.list.rows);
}

void selection_assess(const struct selection *selection, struct coverage *coverage,
                      struct notes *notes)
{
    const struct run *run = selection->run;
    struct rank_set missing = {0}, unfinished = {0};
    *coverage = (struct coverage){.ranks_expected = run->ranks_expected, .run = selection->run};
    find_missing(run, &missing);
    FOR_ROWS (entry, run->entries) {
        if (!selection->chosen[entry - run->entries.rows] || entry->problem)
            continue;
        coverage->ranks++;
        coverage->is_repeated |= (entry->flags & PROCESS_REPEATED) != 0;
        coverage->ranks_of_program[selection_program(selection, entry)]++;
    }
    describe_fates(selection, coverage, &unfinished);
    coverage->complete = !missing.ranges.count && !unfinished.ranges.count && !run->damaged_files;

    notes_append(notes, &run->notes);
    if (missing.ranges.count)
        notes_add(notes,
                  "%s of %" PRIu64 " left no usable result (missing, killed or not profiled); "
                  "the figures cover the others.",
                  rank_set_subject(&missing), run->ranks_expected);
    if (unfinished.ranges.count)
        notes_add(notes,
                  "%s did not finish, so the run is incomplete; ranks are compared up to the last "
                  "moment that all recorded.",
                  rank_set_subject(&unfinished));
    books_add_notes(selection, notes);
    note_children(selection, notes);
    free(missing.ranges.rows);
    free(unfinished.ranges.rows);
}
