/* The hot path of an MPI call: enter, start, the real function, returned, stop, count, leave.
 *
 * Rules: no lock, allocation, system call or atomic instruction once a site has been seen. The
 * common case is inline; growth and everything rare is out of line. */
#ifndef HPCPROF_RUNTIME_CALL_H
#define HPCPROF_RUNTIME_CALL_H

#include "src/runtime/core/bindings.h"
#include "src/runtime/core/calls/interruptions.h"

struct call {
    struct thread *thread;
    struct site *site;
    uint64_t start, ticks;
    bool counted; /* some of it was collected */
};

/* The site if the thread is ready and has made this call before; otherwise NULL. */
HOT_INLINE struct site *call_known_site(unsigned function_id, uintptr_t return_address,
                                        uintptr_t frame)
{
    struct thread *thread = thread_current;
    if (UNLIKELY(thread->call_frame | PEEK(thread->attention)))
        return NULL;
    struct site *site = index_find(thread->region->sites, site_key(return_address, function_id));
    return LIKELY(site) ? site : bindings_known_site(thread, function_id, return_address, frame);
}

/* The site in every other case. NULL if the call is not to be measured, as when MPI itself, or
 * another tool, makes it inside a call that we are already timing. */
struct site *call_find_site(const struct function *function, uintptr_t return_address,
                            uintptr_t frame);

HOT_INLINE struct call call_enter(struct site *site, uintptr_t frame)
{
    struct thread *thread = thread_current;
    POKE(thread->call_site, site);
    POKE(thread->call_frame, frame);
    return (struct call){thread, site, 0, 0, false};
}

/* For an untimed function, in place of start and stop. */
HOT_INLINE void call_skip_clock(struct call *call)
{
    call->counted = !clock_stands() && !call->site->silent;
}

/* At a site that waits long, the thread is taken not to be working. */
RARELY_CALLED void call_begin_wait(struct thread *thread);

void call_end_wait(struct thread *thread);

HOT_INLINE uint64_t call_read_clock(struct call *call)
{
    if (UNLIKELY(call->site->long_waits))
        call_begin_wait(call->thread);
    uint64_t word = PEEK(clock_word);
    call->counted = !(word & CLOCK_STANDS);
    return clock_now_given(word);
}

/* The start is kept in the thread, where an interruption can move it. */
HOT_INLINE void call_start(struct call *call)
{
    POKE(call->thread->call_start, call_read_clock(call));
}

HOT_INLINE void call_start_poll(struct call *call)
{
    uint64_t start = call_read_clock(call);
    if (LIKELY(call->counted))
        start = polling_counts_from(&call->thread->polling, start);
    POKE(call->thread->calls.polled_site, call->site);
    POKE(call->thread->call_start, start);
}

/* Directly after the real function. */
HOT_INLINE void call_returned(const struct call *call)
{
    INTERRUPTION_WATCH_FRAME();
    if (UNLIKELY(!call->thread->call_frame))
        interruption_rejoin(call->site);
}

/* `failed_poll` says that the call found nothing, so that the next poll may continue it. */
HOT_INLINE void call_stop_poll(struct call *call, bool failed_poll)
{
    uint64_t now = clock_now();
    call->start = call->thread->call_start;
    call->ticks = now - call->start;
    /* One that began in a pause has ticks only if collection has resumed inside it. */
    call->counted = (call->counted || call->ticks) && !call->site->silent;
    POKE(call->thread->polling.ended_at, failed_poll ? now : 0);
}

HOT_INLINE void call_stop(struct call *call)
{
    call_stop_poll(call, false);
}

/* Only for a call that is counted. */
HOT_INLINE struct cell *call_count(const struct call *call, unsigned size_class)
{
    struct cell *cell = site_cell(call->thread, call->site, size_class);
    BUMP(cell->own.calls, 1);
    BUMP(cell->own.ticks, call->ticks);
    BUMP(call->thread->mpi_ticks, call->ticks);
    return cell;
}

/* For a call that was long, or is a wait, or is on a thread that is followed. */
void call_leave_slowly(struct thread *thread, struct site *site, uint64_t start, uint64_t ticks,
                       bool counted);

/* How long a polling site has been at it, for a poll that has just found something. */
HOT_INLINE uint64_t call_polled_ticks(const struct call *call)
{
    uint64_t total = site_cell(call->thread, call->site, SIZE_CLASS_NONE)->own.ticks + call->ticks;
    uint64_t ticks = total - call->site->ticks_at_success;
    call->site->ticks_at_success = total;
    return ticks;
}

HOT_INLINE void call_leave(const struct call *call)
{
    if (UNLIKELY(call->ticks >= call->thread->detail_ticks))
        call_leave_slowly(call->thread, call->site, call->start, call->ticks, call->counted);
    PUBLISH(call->thread->call_frame, 0);
}

/* Count and leave, for a call that moves no bytes. */
HOT_INLINE void call_finish(const struct call *call)
{
    if (LIKELY(call->counted))
        call_count(call, SIZE_CLASS_NONE);
    call_leave(call);
}

/* Fills in the message that a thread's call at this site waits for. Any thread may call it, in a
 * signal handler too. NULL until the MPI library is known. */
extern void (*call_describe_message)(const struct thread *thread, const struct site *site,
                                     struct position_row *position);

/* The same steps out of line, for the hundreds of functions that no inner loop calls. */
void call_start_rarely(struct call *call);
void call_stop_and_finish(struct call *call);

#endif
