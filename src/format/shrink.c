#include "src/format/shrink.h"

#include "src/format/rows.h"

enum action { HALVE_SLICES, DROP_SLICES, FOLD_BY_SHARE, FOLD_ALL };

static const struct step {
    enum action action;
    uint64_t one_part_in; /* of the elapsed time: what holds no more than that is folded */
} steps[] = {
    {HALVE_SLICES},
    {HALVE_SLICES},
    {HALVE_SLICES},
    {DROP_SLICES},
    {FOLD_BY_SHARE, .one_part_in = 65536},
    {FOLD_BY_SHARE, .one_part_in = 16384},
    {FOLD_BY_SHARE, .one_part_in = 4096},
    {FOLD_BY_SHARE, .one_part_in = 1024},
    {FOLD_BY_SHARE, .one_part_in = 256},
    {FOLD_BY_SHARE, .one_part_in = 64},
    {FOLD_BY_SHARE, .one_part_in = 16},
    {FOLD_BY_SHARE, .one_part_in = 4},
    {FOLD_ALL},
};

/* The trace may have stopped earlier still. */
static void note_that_detail_stops(struct process_row *process, uint64_t at_ns)
{
    uint64_t never_zero_ns = at_ns + 1; /* 0 means that it has not stopped */
    if (!process->detail_stopped_ns || never_zero_ns < process->detail_stopped_ns)
        process->detail_stopped_ns = never_zero_ns;
}

static void keep_first_slices(struct record *record, size_t count)
{
    if (count >= record->slices.count)
        return;
    note_that_detail_stops(record->process.rows, record->slices.rows[count].start_ns);
    rows_truncate(record, SECTION_SLICES, count);
}

static void give_up_tables(struct record *record, enum given_up when)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        if (schemas[section].given_up == when)
            rows_truncate(record, section, 0);
}

bool record_shrink(struct record *record, unsigned step, struct folding_memory *memory)
{
    if (step >= COUNT_OF(steps))
        return false;
    switch (steps[step].action) {
    case HALVE_SLICES:
        keep_first_slices(record, record->slices.count / 2);
        return true;
    case DROP_SLICES:
        keep_first_slices(record, 0);
        return true;
    case FOLD_BY_SHARE: {
        uint64_t share_ns = record->process.rows->elapsed_ns / steps[step].one_part_in;
        give_up_tables(record, GIVEN_UP_BEFORE_FOLDING);
        return record_fold_below(record, share_ns + 1, memory);
    }
    case FOLD_ALL:
        give_up_tables(record, GIVEN_UP_LAST);
        return record_fold_below(record, UINT64_MAX, memory);
    }
    return false;
}
