/* A record cut down to a stretch of time, from its slices: for --from and --to, and to compare the
 * ranks of an incomplete run up to the same moment. */
#ifndef HPCPROF_REPORTS_WINDOW_H
#define HPCPROF_REPORTS_WINDOW_H

#include "reports/base/memory.h"
#include "src/format/record.h"

struct window {
    struct record record;
    struct process_row process;
    ARRAY_OF(struct region_row) regions;
    ARRAY_OF(struct site_row) sites;
    ARRAY_OF(struct call_row) calls;
};

#define WINDOW_SECTIONS SECTIONS(.slice_sums = true)

/* The part of the slice that lies in [from, to): 0 to 1. */
double window_share(const struct slice_row *slice, uint64_t from_ns, uint64_t to_ns);

/* The result has the process, threads and regions, and calls by function; it lasts until the next
 * cut. A zeroed window may be used any number of times. */
const struct record *window_cut(struct window *window, const struct record *whole, uint64_t from_ns,
                                uint64_t to_ns);
void window_free(struct window *window);

#endif
