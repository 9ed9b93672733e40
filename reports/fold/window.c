#include "reports/fold/window.h"

#include <math.h>

#include "reports/base/amounts.h"

double window_share(const struct slice_row *slice, uint64_t from_ns, uint64_t to_ns)
{
    if (slice->end_ns <= slice->start_ns)
        return slice->start_ns >= from_ns && slice->start_ns < to_ns ? 1 : 0;
    return (double)difference(SMALLER(slice->end_ns, to_ns), LARGER(slice->start_ns, from_ns)) /
           (double)(slice->end_ns - slice->start_ns);
}

static uint64_t part_of(uint64_t amount, double share)
{
    if (share >= 1)
        return amount;
    uint64_t odd_part = amount % 2, even_part = amount - odd_part;
    return (uint64_t)llround((double)even_part * share + (double)odd_part * share);
}

static void add_sum(struct window *window, const struct slice_sum_row *sum, double share)
{
    uint64_t calls = part_of(sum->calls, share), time_ns = part_of(sum->time_us * NS_IN_US, share);
    if (!*sum->function) {
        window->regions.rows[sum->region].calls += calls;
        window->regions.rows[sum->region].self_ns += time_ns;
    } else if (calls || time_ns) {
        ARRAY_PUSH(window->calls,
                   (struct call_row){.site = window->sites.count,
                                     .size_class = SIZE_CLASS_NONE,
                                     .calls = calls,
                                     .time_ns = time_ns,
                                     .bytes_sent = part_of(sum->bytes_sent, share),
                                     .bytes_received = part_of(sum->bytes_received, share)});
        ARRAY_PUSH(window->sites, (struct site_row){.region = sum->region,
                                                    .timed = sum->time_us > 0,
                                                    .function = sum->function});
    }
}

static uint64_t span_end_ns(const struct record *whole)
{
    return whole->process.rows->span_start_ns + whole->process.rows->elapsed_ns;
}

/* The same tree of regions, with no calls or time yet. */
static void copy_empty_regions(struct window *window, const struct record *whole)
{
    FOR_ROWS (region, whole->regions)
        ARRAY_PUSH(window->regions, (struct region_row){.thread = region->thread,
                                                        .parent = region->parent,
                                                        .kind = region->kind,
                                                        .threads = region->threads,
                                                        .domain = region->domain,
                                                        .name = region->name});
}

/* A slice that lies partly in the window adds that share of its sums. */
static void add_slices(struct window *window, const struct record *whole, uint64_t from_ns,
                       uint64_t to_ns)
{
    uint64_t last_ns = span_end_ns(whole);
    FOR_ROWS (sum, whole->slice_sums) {
        struct slice_row slice = whole->slices.rows[sum->slice];
        slice.end_ns = SMALLER(slice.end_ns, last_ns);
        slice.start_ns = SMALLER(slice.start_ns, slice.end_ns);
        double share = window_share(&slice, from_ns, to_ns);
        if (share > 0)
            add_sum(window, sum, share);
    }
}

/* Slices do not say when the receives of unknown size were posted, so every window has them all. */
static void add_unknown_receives(struct window *window, const struct record *whole)
{
    FOR_ROWS (call, whole->calls)
        if (call->unknown_receives) {
            const struct site_row *site = &whole->sites.rows[call->site];
            ARRAY_PUSH(window->calls,
                       (struct call_row){.site = window->sites.count,
                                         .unknown_receives = call->unknown_receives});
            ARRAY_PUSH(window->sites,
                       (struct site_row){.region = site->region, .function = site->function});
        }
}

/* Slices hold only a region's own time. A region comes after its parent, so going backwards makes
 * each total whole before it is added to the parent's. */
static void total_regions(struct window *window)
{
    for (size_t i = window->regions.count; i-- > 0;) {
        struct region_row *region = &window->regions.rows[i];
        region->time_ns += region->self_ns;
        /* A region that was entered before the window is in it all the same. */
        if (!region->calls && (region->time_ns || region->kind == REGION_ROOT))
            region->calls = 1;
        if (region->kind == REGION_NESTED)
            window->regions.rows[region->parent].time_ns += region->time_ns;
    }
}

/* To what the window, the measured span and the slices all cover. */
static void narrow_span(struct process_row *process, const struct record *whole, uint64_t from_ns,
                        uint64_t to_ns)
{
    uint64_t slices_end_ns =
        whole->slices.count ? whole->slices.rows[whole->slices.count - 1].end_ns : 0;
    uint64_t recorded_end_ns = SMALLER(slices_end_ns, span_end_ns(whole));
    process->span_start_ns = LARGER(process->span_start_ns, from_ns);
    process->elapsed_ns = difference(SMALLER(recorded_end_ns, to_ns), process->span_start_ns);
}

const struct record *window_cut(struct window *window, const struct record *whole, uint64_t from_ns,
                                uint64_t to_ns)
{
    window->regions.count = window->sites.count = window->calls.count = 0;
    copy_empty_regions(window, whole);
    add_slices(window, whole, from_ns, to_ns);
    add_unknown_receives(window, whole);
    total_regions(window);
    window->process = *whole->process.rows;
    narrow_span(&window->process, whole, from_ns, to_ns);

    struct record *cut = &window->record;
    *cut = (struct record){.process = {&window->process, 1},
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
