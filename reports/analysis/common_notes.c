#include "reports/analysis/common_notes.h"

#include <inttypes.h>

enum { CALLS, TIME, OVERHEAD, STATISTICS };
enum { KIND_REGION, KIND_NOTE, KIND_DETAIL_STOPPED, KIND_WINDOW };

static void add_note(struct fold *fold, const char *text)
{
    fold_shared_row(fold, (struct key){.kind = KIND_NOTE, .text = {intern(text)}});
}

static void add(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->process;
    FOR_ROWS (note, profile->record->notes)
        add_note(fold, note->text);
    if (process->flags & PROCESS_REPEATED)
        add_note(fold, "Each repetition is shown as a rank; times are summed over them.");
    if (process->flags & PROCESS_KEYS_FOLDED)
        add_note(fold, "To fit --data-limit, the least important regions, call sites and call "
                       "paths are folded into (other).");
    if (process->detail_stopped_ns)
        fold_add(fold_shared_row(fold, (struct key){.kind = KIND_DETAIL_STOPPED}), TIME,
                 process->detail_stopped_ns);
    if (process->window_start_ns)
        fold_add(fold_shared_row(fold, (struct key){.kind = KIND_WINDOW}), TIME,
                 process->window_start_ns);
    if (query_has_window(profile->query))
        add_note(fold, "--from and --to divide the time slices at their edges evenly, so figures "
                       "are estimates there.");
    if (process->flags & PROCESS_NEVER_RESUMED)
        add_note(fold, "Collection started paused and was never resumed, so nothing was measured.");
    if ((process->flags & (PROCESS_USED_MPI | PROCESS_FINALIZED)) == PROCESS_USED_MPI &&
        process->ended == ENDED_EXIT && process->mpi_init_ns)
        add_note(fold,
                 "The program exited without MPI_Finalize, so it was measured up to its exit.");
    for (size_t i = 0; i < profile->regions.count; i++) {
        const struct region_row *stored = &profile->record->regions.rows[i];
        if (stored->kind == REGION_ROOT || !region_is_shown(profile, i))
            continue;
        struct fold_row *row = fold_shared_row(
            fold, (struct key){.kind = KIND_REGION, .text = {profile->regions.rows[i].path}});
        fold_add(row, CALLS, stored->calls);
        fold_add(row, TIME, stored->time_ns);
        fold_add(row, OVERHEAD, stored->overhead_ns);
    }
}

static const char *who_noted(const struct sheet *sheet, const struct fold_row *row)
{
    if (row->ranks == sheet->coverage->ranks)
        return "";
    return row->ranks == 1
               ? intern_format("Rank %" PRIu64 ": ", row->first_rank)
               : intern_format("Rank %" PRIu64 " and %" PRIu64 " more: ", row->first_rank,
                               row->ranks - 1);
}

/* One note for all of them, which names the one whose measuring costs most. */
static void note_short_regions(struct sheet *sheet)
{
    enum { NOTABLE_ONE_IN = 10 }; /* "a tenth", below */
    const struct fold_row *dearest = NULL;
    uint64_t count = 0;
    FOR_FOLD (row, sheet->fold, KIND_REGION)
        if (sum_of(row, CALLS) && NOTABLE_ONE_IN * sum_of(row, OVERHEAD) > sum_of(row, TIME)) {
            if (!dearest || sum_of(row, OVERHEAD) > sum_of(dearest, OVERHEAD))
                dearest = row;
            count++;
        }
    if (dearest)
        notes_add(&sheet->table->notes,
                  "Region '%s' is so short (%.0f ns a call) that measuring it (%.0f ns) costs "
                  "over a tenth of it.%s",
                  dearest->key.text[0], sum_of(dearest, TIME) / sum_of(dearest, CALLS),
                  sum_of(dearest, OVERHEAD) / sum_of(dearest, CALLS),
                  count > 1 ? intern_format(" The same holds for %" PRIu64 " more.", count - 1)
                            : "");
}

static void finish(struct sheet *sheet)
{
    struct notes *notes = &sheet->table->notes;
    FOR_FOLD (row, sheet->fold, KIND_NOTE)
        notes_add(notes, "%s%s", who_noted(sheet, row), row->key.text[0]);
    FOR_FOLD (row, sheet->fold, KIND_DETAIL_STOPPED)
        notes_add(notes,
                  "%sDetail (trace, time slices) stopped at the data limit, %.3f s after the "
                  "start; totals cover the whole run.",
                  who_noted(sheet, row), in_seconds((double)row->statistics[TIME].min));
    FOR_FOLD (row, sheet->fold, KIND_WINDOW)
        notes_add(notes, "The ring buffer has dropped what came before %.3f s.",
                  in_seconds(mean_of(row, TIME)));
    note_short_regions(sheet);
}

const struct view notes_view = {
    .name = "notes",
    .sections = {.notes = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
};
