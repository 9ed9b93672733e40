#include "reports/analysis/selection.h"

#include <inttypes.h>
#include <math.h>

#include "reports/base/amounts.h"
#include "reports/base/status.h"
#include "reports/fold/profile.h"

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

static const char *list_programs(const struct run *run)
{
    struct notes names = {0};
    for (size_t i = 0; i < run->entries.count && names.list.count < PROGRAMS_NAMED; i++)
        notes_push(&names, run->entries.rows[i].program);
    const char *list = notes_join(&names, ", ");
    free(names.list.rows);
    return list;
}

/* Spans start together, whatever the hosts' clocks say; ring buffers' windows do not. */
static uint64_t end_of(const struct entry *entry, bool by_clock)
{
    return by_clock ? entry->written_ns : entry->elapsed_ns;
}

uint64_t selection_excess_ns(const struct selection *selection, const struct entry *entry)
{
    enum { NEGLIGIBLE_ONE_IN = 200 };
    const struct entry *earliest = selection->earliest;
    if (!earliest)
        return 0;
    bool by_clock = entry->window_start_ns || earliest->window_start_ns;
    uint64_t excess = difference(end_of(entry, by_clock), end_of(earliest, by_clock));
    return excess > entry->elapsed_ns / NEGLIGIBLE_ONE_IN ? excess : 0;
}

static void choose(struct selection *selection, const struct entry *entry)
{
    const struct entry *earliest = selection->earliest;
    selection->chosen[entry - selection->run->entries.rows] = true;
    if (selection_program(selection, entry) == (int)selection->programs.count)
        ARRAY_PUSH(selection->programs, entry->program);
    selection->extent.ranks++;
    selection->extent.elapsed_ns = LARGER(selection->extent.elapsed_ns, entry->elapsed_ns);
    bool by_clock = entry->window_start_ns != 0;
    if (!entry_is_whole(entry) &&
        (!earliest || end_of(entry, by_clock) < end_of(earliest, by_clock)))
        selection->earliest = entry;
}

static void check_window(const struct run *run, const struct query *query)
{
    double start_s = INFINITY, end_s = 0;
    FOR_ROWS (entry, run->entries) {
        start_s = fmin(start_s, in_seconds((double)entry->span_start_ns));
        end_s = fmax(end_s, in_seconds((double)(entry->span_start_ns + entry->elapsed_ns)));
    }
    if (query->from_s >= end_s || (query->to_s > 0 && query->to_s <= start_s))
        fail(STATUS_USAGE,
             "that window lies outside what was measured, which is from %.3f s to %.3f s after the "
             "launch",
             start_s, end_s);
}

void selection_make(struct selection *selection, struct run *run, const struct query *query)
{
    *selection = (struct selection){
        .run = run, .query = query, .chosen = xcalloc(run->entries.count + 1, sizeof(bool))};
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
    struct entry *next = previous ? previous + 1 : &all->rows[chosen - all->rows + 1];
    for (struct entry *entry = next; entry < all->rows + all->count && entry->rank == chosen->rank;
         entry++)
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

void selection_find_missing(const struct selection *selection, struct rank_set *missing)
{
    const struct run *run = selection->run;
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
