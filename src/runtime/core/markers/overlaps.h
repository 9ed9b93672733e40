/* Intervals that do not nest: any number may be open, and any thread may end one. Each is a
 * top-level row of the thread that began it, beside that thread's tree. */
#ifndef HPCPROF_RUNTIME_OVERLAPS_H
#define HPCPROF_RUNTIME_OVERLAPS_H

#include "src/runtime/core/regions.h"

/* `identity` is what the end will name the interval by. */
void overlap_begin(struct thread *thread, uint32_t domain, uint32_t name, uint64_t identity);

/* False if no such interval is open. */
bool overlap_end(uint64_t identity);

bool overlap_is_open(uint64_t identity);

/* Records an interval that the program timed itself on the collected clock. */
void overlap_submit(struct thread *thread, uint32_t domain, uint32_t name, uint64_t ticks);

/* Reports a moment on a thread that is followed. Its name is that of a row with no calls. */
void overlap_mark_instant(struct thread *thread, uint32_t domain, uint32_t name);

/* Adds the open intervals of the thread to its `count` rows, whose times are still in ticks. */
void overlaps_add_open(const struct thread *thread, struct region_row *rows, size_t count);

#endif
