#include "reports/fold/window.h"

#include <math.h>

double window_share(const struct slice_row *slice, uint64_t from_ns, uint64_t to_ns)
{
    if (slice->end_ns <= slice->start_ns)
        return slice->start_ns >= from_ns && slice->start_ns < to_ns;
    return (double)difference(SMALLER(slice->end_ns, to_ns), LARGER(slice->start_ns, from_ns)) /
           (double)(slice->end_ns - slice->start_ns);
}

static uint64_t part_of(uint64_t amount, double share)
{
    return share >= 1 ? amount
                      : (uint64_t)llround((double)(amount >> 1) * 2 * share +
                                          (double)(amount & 1) * share);
}

static void add_sum(struct window *window, const struct slice_sum_row *sum, double share)
{
    uint64_t calls = part_of(sum->calls, share), time_ns = part_of(sum->time_us * 1000, share);
    if (!*sum->function) {
        window->regions.rows[sum->region].calls += calls;
        window->regions.rows[sum->region].self_ns += time_ns;
    } else if (calls || time_ns) {
        ARRAY_PUSH(window->calls, (struct call_row){window->sites.count, SIZE_CLASS_NONE, calls,
                                                    time_ns, part_of(sum->bytes_sent, share),
                                                    part_of(sum->bytes_received, share)});
        ARRAY_PUSH(window->sites, (struct site_row){sum->region, .timed = sum->time_us > 0,
                                                    .function = sum->function});
    }
}

const struct record *window_cut(struct window *window, const struct record *whole, uint64_t from_ns,
                                uint64_t to_ns)
{
    uint64_t span_end_ns = whole->process.rows->span_start_ns + whole->process.rows->elapsed_ns;
    window->regions.count = window->sites.count = window->calls.count = 0;
    FOR_ROWS (region, whole->regions)
        ARRAY_PUSH(window->regions,
                   (struct region_row){region->thread, region->parent, region->kind,
                                       .threads = region->threads, .domain = region->domain,
                                       .name = region->name});
    FOR_ROWS (sum, whole->slice_sums) {
        struct slice_row slice = whole->slices.rows[sum->slice];
        slice.end_ns = SMALLER(slice.end_ns, span_end_ns);
        slice.start_ns = SMALLER(slice.start_ns, slice.end_ns);
        double share = window_share(&slice, from_ns, to_ns);
        if (share > 0)
            add_sum(window, sum, share);
    }
    /* Slices do not say when the receives of unknown size were posted. */
    FOR_ROWS (call, whole->calls)
        if (call->unknown_receives) {
            const struct site_row *site = &whole->sites.rows[call->site];
            ARRAY_PUSH(
                window->calls,
                (struct call_row){window->sites.count, .unknown_receives = call->unknown_receives});
            ARRAY_PUSH(window->sites, (struct site_row){site->region, .function = site->function});
        }
    for (size_t i = window->regions.count; i-- > 0;) {
        struct region_row *region = &window->regions.rows[i];
        region->time_ns += region->self_ns;
        region->calls += !region->calls && (region->time_ns || region->kind == REGION_ROOT);
        if (region->kind == REGION_NESTED)
            window->regions.rows[region->parent].time_ns += region->time_ns;
    }

    struct process_row *process = &window->process;
    *process = *whole->process.rows;
    uint64_t end_ns = whole->slices.count ? whole->slices.rows[whole->slices.count - 1].end_ns : 0;
    end_ns = SMALLER(SMALLER(end_ns, to_ns), span_end_ns);
    process->span_start_ns = LARGER(process->span_start_ns, from_ns);
    process->elapsed_ns = difference(end_ns, process->span_start_ns);

    struct record *cut = &window->record;
    *cut = (struct record){.process = {process, 1},
                           .regions = {window->regions.rows, window->regions.count},
                           .sites = {window->sites.rows, window->sites.count},
                           .calls = {window->calls.rows, window->calls.count}};
    cut->threads = whole->threads;
    cut->switches = whole->switches;
    return cut;
}

void window_free(struct window *window)
{
    free(window->regions.rows);
    free(window->sites.rows);
    free(window->calls.rows);
}
