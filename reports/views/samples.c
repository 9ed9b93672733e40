#include "reports/views/samples.h"

#include <inttypes.h>

/* What the statistics mean in a row of KIND_SAMPLING. */
enum { UNSAMPLED_NS = SELF_NS, DROPPED = TOTAL_NS };

/* Below this a share of a tenth is uncertain by a third of itself. */
enum { TRUSTWORTHY_SAMPLES = 100 };

/* Less than these is not worth a note. Dropped samples must pass both the count and the part. */
enum { NOTABLE_UNSAMPLED_NS = NS_IN_MS, NOTABLE_DROPPED = 20, NOTABLE_DROPPED_ONE_IN = 20 };

void samples_add_weights(struct fold_row *row, const struct profile *profile, struct weight self,
                         struct weight all)
{
    fold_add(row, SELF_NS, self.ns);
    fold_add(row, SAMPLES, self.samples);
    fold_add(row, SELF_EVENTS, self.events);
    fold_add(row, TOTAL_NS, all.ns);
    fold_add(row, TOTAL_EVENTS, all.events);
    fold_add(row, CHILDREN_NS, profile_is_child(profile) ? all.ns : 0);
}

void samples_add_method(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->rank_process;
    struct fold_row *row =
        fold_shared_row(fold, (struct key){.kind = KIND_SAMPLING,
                                           .text = {intern_known(process->sample_event)},
                                           .number = {process->sampling}});
    const char *unsampled = intern(UNSAMPLED_LABEL);
    FOR_ROWS (node, profile_stacks(profile)->nodes) {
        fold_add(row, SAMPLES, node->self.samples);
        fold_add(row, UNSAMPLED_NS, node->code->function == unsampled ? node->self.ns : 0);
    }
    fold_add(row, DROPPED, profile->process->samples_dropped);
}

bool samples_explain(struct sheet *sheet)
{
    struct notes *notes = &sheet->table->notes;
    bool on_event = false;
    FOR_FOLD (row, sheet->fold, KIND_SAMPLING) {
        uint64_t method = row->key.number[0];
        double samples = sum_of(row, SAMPLES);
        on_event |= method == SAMPLING_EVENT;
        if (method == SAMPLING_OFF)
            notes_add(notes, "Sampling was off on %" PRIu64 " rank%s.", row->ranks,
                      plural(row->ranks));
        if (method == SAMPLING_EVENT)
            notes_add(notes, "Samples were taken on %s, so they count events and not time.",
                      row->key.text[0]);
        if (method == SAMPLING_TIMER)
            notes_add(notes, "Perf events were denied, so samples came from the kernel's tick, a "
                             "few hundred a second.");
        if (method != SAMPLING_OFF && samples < TRUSTWORTHY_SAMPLES)
            notes_add(notes,
                      "%.0f samples are too few to trust the hotspots; run longer, or pool runs "
                      "with --repeat.",
                      samples);
        if (sum_of(row, UNSAMPLED_NS) > NOTABLE_UNSAMPLED_NS)
            notes_add(notes,
                      "%.3f s of CPU time is unsampled: its thread blocked SIGURG, or was not "
                      "made by pthread_create and had yet to be found.",
                      in_seconds(sum_of(row, UNSAMPLED_NS)));
        if (sum_of(row, DROPPED) > LARGER(samples / NOTABLE_DROPPED_ONE_IN, NOTABLE_DROPPED))
            notes_add(notes, "%.0f samples landed in the profiler itself and were dropped.",
                      sum_of(row, DROPPED));
    }
    return on_event;
}
