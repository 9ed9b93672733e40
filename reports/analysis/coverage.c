#include "reports/analysis/coverage.h"

#include <inttypes.h>

#include "reports/analysis/books.h"
#include "reports/load/liveness.h"

static bool is_script_around_mpi(const struct entry *other, const struct entry *chosen)
{
    return other->flags & PROCESS_LAUNCHED && !(other->flags & PROCESS_IS_TARGET) &&
           chosen->flags & PROCESS_USED_MPI;
}

static void note_children(const struct selection *selection, struct notes *notes)
{
    const struct run *run = selection->run;
    struct notes names = {0}, killed = {0};
    FOR_ROWS (entry, run->entries) {
        if (!selection_has(selection, entry))
            continue;
        FOR_CHILDREN (child, selection, entry) {
            if (names.list.count < PROGRAMS_NAMED && !is_script_around_mpi(child, entry))
                notes_push(&names, child->program);
            if (killed.list.count < PROGRAMS_NAMED && entry_was_killed(run, child) &&
                !(child->flags & (PROCESS_LAUNCHED | PROCESS_ENDED_BY_PARENT)))
                notes_push(&killed, child->program);
        }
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

struct coverage coverage_of(const struct selection *selection, struct notes *notes)
{
    struct run *run = selection->run;
    struct coverage coverage = {
        .run = run, .ranks_expected = run->ranks_expected, .fates = fates_of(selection)};
    FOR_ROWS (entry, run->entries) {
        if (!selection_has(selection, entry) || entry->problem)
            continue;
        coverage.ranks++;
        coverage.is_repeated |= (entry->flags & PROCESS_REPEATED) != 0;
        coverage.ranks_of_program[selection_program(selection, entry)]++;
    }
    struct rank_set missing = {0};
    selection_find_missing(selection, &missing);
    coverage.complete = !missing.ranges.count && !coverage.fates.unfinished && !run->damaged_files;

    notes_append(notes, &run->notes);
    if (missing.ranges.count)
        notes_add(notes,
                  "%s of %" PRIu64 " left no usable result (missing, killed or not profiled); "
                  "the figures cover the others.",
                  rank_set_subject(&missing), run->ranks_expected);
    if (coverage.fates.unfinished)
        notes_add(notes,
                  "%s did not finish, so the run is incomplete; ranks are compared up to the last "
                  "moment that all recorded.",
                  coverage.fates.unfinished);
    books_add_notes(selection, notes);
    note_children(selection, notes);
    free(missing.ranges.rows);
    return coverage;
}
