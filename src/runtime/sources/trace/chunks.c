#include "src/runtime/sources/trace/chunks.h"

#include "src/runtime/base/launch_time.h"

/* Sites that share a place among these merely repeat their details more often. */
enum { RECENT_SITES = 64 };

/* The details of a site's last call. Details are the rows without a time before a call's own. */
struct recent_call {
    const struct trace_event_row *details;
    uint32_t site, count;
};

/* If the details before `call` repeat, the call takes the place of the first. Returns where it is.
 */
static struct trace_event_row *drop_repeats(struct recent_call *recent,
                                            struct trace_event_row *details,
                                            struct trace_event_row *call)
{
    uint32_t count = (uint32_t)(call - details);
    bool repeats = count && recent->count == count && recent->site == call->id &&
                   memcmp(recent->details, details, count * sizeof *details) == 0;
    if (repeats) {
        *details = (struct trace_event_row){TRACE_CALL_AGAIN, call->id, call->a, call->b};
        return details;
    }
    *recent = (struct recent_call){.details = details, .site = (uint32_t)call->id, .count = count};
    return call;
}

size_t chunk_convert(struct thread_trace *trace, uint64_t end, struct trace_event_row *rows)
{
    struct recent_call recent[RECENT_SITES] = {{0}};
    struct trace_event_row *row = rows, *details = rows;
    struct launch_time_anchor anchor = launch_time_anchor();
    uint64_t time = trace->time_at_flush;
    for (uint64_t at = trace->flushed; at < end; at++, row++) {
        struct trace_event event = trace->events[at % TRACE_RING_EVENTS];
        if (!trace_kind_has_time(event.kind)) {
            *row = (struct trace_event_row){event.kind, event.id, event.a, event.b};
            continue;
        }
        /* Rounding must not let an event start before the last has ended. */
        uint64_t ended = launch_time_of(anchor, event.a), length = clock_sum_to_ns(event.b);
        ended = LARGER(ended, time);
        length = SMALLER(length, ended - time);
        uint64_t gap = ended - length - time;
        *row = (struct trace_event_row){event.kind, event.id, gap, length};
        time = ended;
        if (event.kind == TRACE_REGION)
            trace->region_at_flush = event.id;
        if (event.kind == TRACE_CALL)
            row = drop_repeats(&recent[event.id % RECENT_SITES], details, row);
        details = row + 1;
    }
    trace->time_at_flush = time;
    return (size_t)(row - rows);
}

uint64_t chunk_time_after(const struct chunk_row *chunk, const struct trace_event_row *rows,
                          size_t count)
{
    uint64_t time = chunk->start_ns;
    for (size_t i = 0; i < count; i++)
        if (trace_kind_has_time(rows[i].kind))
            time += rows[i].a + rows[i].b;
    return time;
}
