#include "src/runtime/sources/trace/chunks.h"

#include "src/runtime/base/launch_time.h"

/* Sites that share a place among these merely repeat their details more often. */
enum { RECENT_SITES = 64 };

/* The events without a time before one that has: a call's messages, for example. */
struct details {
    const struct trace_event *first;
    size_t count;
};

struct recent_call {
    uint32_t site;
    struct details details;
};

/* One by one: for so few, a call of memcmp costs more than the comparisons. */
static bool are_alike(struct details a, struct details b)
{
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++)
        if (memcmp(&a.first[i], &b.first[i], sizeof *a.first) != 0)
            return false;
    return true;
}

/* Whether they are those of the site's last call. If not, they are from now on. */
static bool repeat_last_call(struct recent_call *recent, uint32_t site, struct details details)
{
    if (details.count > 0 && recent->site == site && are_alike(recent->details, details))
        return true;
    *recent = (struct recent_call){site, details};
    return false;
}

/* Returns the next free row. */
static struct trace_event_row *add_details(struct trace_event_row *row, struct details details)
{
    for (const struct trace_event *event = details.first; event < details.first + details.count;
         event++)
        *row++ = (struct trace_event_row){event->kind, event->id, event->a, event->b};
    return row;
}

size_t chunk_convert(struct thread_trace *trace, uint64_t end, struct trace_event_row *rows)
{
    struct recent_call recent[RECENT_SITES] = {{0}};
    struct trace_event_row *row = rows;
    struct launch_time_anchor anchor = launch_time_anchor();
    uint64_t time = trace->time_at_flush;
    const struct trace_event *first = &trace->events[trace->flushed % TRACE_RING_EVENTS];
    const struct trace_event *past_last = first + (end - trace->flushed);
    struct details details = {first, 0};
    for (const struct trace_event *event = first; event < past_last; event++) {
        uint32_t kind = event->kind;
        if (!trace_kind_has_time(kind)) {
            details.count++;
            continue;
        }
        if (kind == TRACE_CALL &&
            repeat_last_call(&recent[event->id % RECENT_SITES], event->id, details))
            kind = TRACE_CALL_AGAIN;
        else
            row = add_details(row, details);
        details = (struct details){event + 1, 0};
        if (kind == TRACE_REGION)
            trace->region_at_flush = event->id;

        /* Rounding must not let an event start before the last has ended. */
        uint64_t ended = launch_time_of(anchor, event->a), length = clock_sum_to_ns(event->b);
        ended = LARGER(ended, time);
        length = SMALLER(length, ended - time);
        uint64_t gap = ended - length - time;
        *row++ = (struct trace_event_row){kind, event->id, gap, length};
        time = ended;
    }
    row = add_details(row, details); /* their call comes in the next chunk */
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
