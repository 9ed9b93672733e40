/* Turns a thread's raw events into the rows of one chunk, which are made to compress well: times
 * become the gaps between events, and details that repeat those of the site's last call are left
 * out. */
#ifndef HPCPROF_RUNTIME_TRACE_CHUNKS_H
#define HPCPROF_RUNTIME_TRACE_CHUNKS_H

#include "src/runtime/sources/trace/trace.h"

/* Converts the events from trace->flushed up to `end`, which are of one lap of the ring. Notes the
 * time and region after the last, and returns the number of rows. `rows` has room for a whole ring.
 */
size_t chunk_convert(struct thread_trace *trace, uint64_t end, struct trace_event_row *rows);

/* The time after the first `count` of its rows. */
uint64_t chunk_time_after(const struct chunk_row *chunk, const struct trace_event_row *rows,
                          size_t count);

#endif
