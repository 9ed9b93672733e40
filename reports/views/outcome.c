/* How a job that did not finish has ended, and where its ranks were. It has only notes, which go
 * before all else in the summary. */
#include "reports/views/all_views.h"
#include "reports/views/position_notes.h"
#include "reports/views/positions.h"

/* Any more are left to the status view. */
enum { PLACES_SHOWN = 6 };

static const char *verdict(const char *const ranks[FATES])
{
    if (ranks[FATE_ABORTED])
        return "The job was aborted, so the figures cover only what it had done.";
    if (ranks[FATE_KILLED])
        return "The job was killed, so the figures cover only what it had recorded.";
    if (ranks[FATE_RUNNING])
        return "The job is still running, as far as its files can tell.";
    return ranks[FATE_KILLED_AFTERWARDS]
               ? "The job was killed once its measured span had ended, so the figures are whole."
               : NULL;
}

static void finish(struct sheet *sheet)
{
    static const char *const fates[FATES] = {[FATE_ABORTED] = "aborted",
                                             [FATE_KILLED] = "killed",
                                             [FATE_RUNNING] = "running",
                                             [FATE_KILLED_AFTERWARDS] =
                                                 "killed in or after MPI_Finalize",
                                             [FATE_LEFT_EARLY] = "exited without MPI_Finalize"};
    const char *const *ranks = sheet->coverage->fates.ranks, *text = verdict(ranks);
    struct notes *notes = &sheet->table->notes;
    if (!text)
        return;
    for (int fate = 0; fate < FATES; fate++)
        if (ranks[fate])
            text = intern_format("%s %s: %s.", text, ranks[fate], fates[fate]);
    notes_push(notes, text);
    position_notes_add(sheet);
    if (notes->list.count > 1 + PLACES_SHOWN) {
        notes->list.count = PLACES_SHOWN;
        notes_add(notes, "hpcreport status says where the other ranks were.");
    }
}

const struct view outcome_view = {
    .name = "outcome",
    .options = NOT_A_COMMAND,
    .sections = {.positions = true},
    .add = positions_add,
    .finish = finish,
    .page = PAGE_PARTS({.name = "outcome", .scopes = OF_JOB}),
};
