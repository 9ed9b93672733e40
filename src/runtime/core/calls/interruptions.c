#include "src/runtime/core/calls/interruptions.h"

#include <errno.h>

#include "src/runtime/base/unwind/unwind.h"
#include "src/runtime/core/calls/call.h"

struct interruption {
    struct interruption *next;
    uintptr_t frame;
    struct site *site; /* NULL once the call has gone on */
    uint64_t ticks;
    bool counted, was_waiting;
    uint8_t direction;
    struct envelope envelope;
    struct call_room room; /* the call's; afterwards, a spare */
};

static uint64_t closed_completions;

bool interruptions_hide_requests(void)
{
    return PEEK(closed_completions) != 0;
}

static struct interruption *find(struct thread *thread, uintptr_t frame)
{
    struct index *index = thread->calls.interruptions_by_frame;
    return index ? index_find(index, frame) : NULL;
}

/* An earlier call at the same place on the stack is over for good, so its entry and room are used
 * again. NULL if memory ran out. */
static struct interruption *claim(struct thread *thread, uintptr_t frame)
{
    struct call_state *calls = &thread->calls;
    struct interruption *entry = find(thread, frame);
    if (entry)
        return entry;
    if (!calls->interruptions_by_frame)
        calls->interruptions_by_frame = &index_empty;
    entry = index_add_new(&calls->interruptions_by_frame, &calls->arena, frame, sizeof *entry);
    if (entry) {
        entry->frame = frame;
        LIST_PUSH(calls->interruptions, entry);
    }
    return entry;
}

/* MPI may still write statuses into a closed call's room, so other calls get another. */
static void swap_rooms(struct thread *thread, struct interruption *entry, uint64_t closed_change)
{
    if (!(entry->site->function->traits & FUNCTION_COMPLETES))
        return;
    struct call_room room = entry->room;
    entry->room = thread->calls.room;
    thread->calls.room.capacity = room.capacity;
    PUBLISH(thread->calls.room.memory, room.memory);
    ATOMIC_ADD(closed_completions, closed_change);
}

/* Amounts wrap around to subtract. */
static void charge(struct thread *thread, struct site *site, uint64_t calls, uint64_t ticks)
{
    BUMP(site->interrupted.calls, calls);
    BUMP(site->interrupted.ticks, ticks);
    BUMP(thread->mpi_ticks, ticks);
}

static void close_call(struct thread *thread, struct interruption *entry)
{
    struct site *site = entry->site = thread->call_site;
    entry->ticks =
        site->function->traits & FUNCTION_UNTIMED ? 0 : difference(clock_now(), thread->call_start);
    entry->counted = !site->silent && (entry->ticks || !clock_stands());
    entry->was_waiting = thread->waits_in_call;
    entry->direction = thread->calls.direction;
    entry->envelope = thread->calls.envelope;
    swap_rooms(thread, entry, 1);
    if (entry->counted)
        charge(thread, site, 1, entry->ticks);
    if (entry->was_waiting)
        call_end_wait(thread);
}

uintptr_t interruption_begin(struct thread *thread)
{
    uintptr_t frame = thread->call_frame;
    if (!frame)
        return 0;
    int saved_errno = errno;
    thread_enter_profiler(thread);
    PUBLISH(thread->call_frame, 0);
    polling_end(&thread->polling);
    thread->calls.operation_frame = 0;
    struct interruption *entry = claim(thread, frame);
    if (entry)
        close_call(thread, entry);
    else
        thread->calls.room.capacity = 0;
    thread_leave_profiler(thread);
    errno = saved_errno;
    return frame;
}

static void reopen(struct thread *thread, struct site *site, uintptr_t frame, uint64_t ticks)
{
    POKE(thread->call_start, clock_now() - ticks);
    POKE(thread->call_site, site);
    PUBLISH(thread->call_frame, frame);
}

void interruption_end(struct thread *thread, uintptr_t frame)
{
    if (!frame || thread != thread_current || thread->call_frame == frame)
        return;
    interruption_begin(thread);
    struct interruption *entry = find(thread, frame);
    if (!entry || !entry->site)
        return;
    int saved_errno = errno;
    thread_enter_profiler(thread);
    swap_rooms(thread, entry, -(uint64_t)1);
    if (entry->counted)
        charge(thread, entry->site, -(uint64_t)1, -entry->ticks);
    if (entry->was_waiting)
        call_begin_wait(thread);
    POKE(thread->calls.direction, entry->direction);
    POKE(thread->calls.envelope.peer, entry->envelope.peer);
    POKE(thread->calls.envelope.tag, entry->envelope.tag);
    reopen(thread, entry->site, frame, entry->ticks);
    entry->site = NULL;
    thread_leave_profiler(thread);
    errno = saved_errno;
}

/* The wrapper's frame is found from ours, since keeping it would cost every call a register. */
void interruption_rejoin(struct site *site)
{
    enum { WRAPPER_FRAME_MAX_BYTES = 4096 };
    struct thread *thread = site->thread;
    uintptr_t own_frame = (uintptr_t)__builtin_dwarf_cfa(),
              frame = own_frame + WRAPPER_FRAME_MAX_BYTES;
    FOR_LIST (entry, thread->calls.interruptions)
        if (entry->site == site && entry->frame > own_frame)
            frame = SMALLER(frame, entry->frame);
    interruption_end(thread, frame);
    /* If nothing was kept, or a fibre has moved to another thread, its time starts afresh. */
    if (!thread->call_frame)
        POKE(thread->call_start, clock_now());
}

/* The context is left alone, since it may be that of any unwinder. */
__attribute__((used)) _Unwind_Reason_Code
interruption_personality(int version, _Unwind_Action actions,
                         _Unwind_Exception_Class exception_class,
                         struct _Unwind_Exception *exception, struct _Unwind_Context *context)
{
    if (actions & _UA_CLEANUP_PHASE)
        interruption_begin(thread_current);
    return _URC_CONTINUE_UNWIND;
}

/* A walk up the stack from a new call, in search of the wrapper of the open one. */
struct search {
    uintptr_t own_frame, open_frame;
    size_t steps; /* past the new call's caller */
    bool has_left_ours, last_was_ours, crossed_signal, found;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct search *search = argument;
    int is_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted),
              frame = _Unwind_GetCFA(context);
    if (search->has_left_ours)
        search->steps++;
    if (frame == search->own_frame)
        search->has_left_ours = true;
    if (is_interrupted)
        search->crossed_signal = true;
    search->found = search->steps && search->last_was_ours && frame == search->open_frame;
    search->last_was_ours = module_is_ours(address);
    return search->found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* The user's callbacks close the open call or mark it, so any other code that runs inside it is
 * MPI's, another tool's, or a signal handler. The answer is kept, but not for a handler,
 * whose code may also run outside calls. */
bool interruption_is_inner_call(struct thread *thread, uintptr_t return_address, uintptr_t frame)
{
    struct call_state *calls = &thread->calls;
    if (calls->operation_frame == thread->call_frame)
        return false;
    uint64_t key = site_key(return_address, thread->call_site->function->id);
    if (calls->inner_callers && index_get(calls->inner_callers, key))
        return true;
    int saved_errno = errno;
    struct search search = {.own_frame = frame, .open_frame = thread->call_frame};
    _Unwind_Backtrace(visit, &search);
    /* Where the caller has no unwind table, only its depth is left to go by. */
    bool is_inner = search.found || (!search.steps && frame < thread->call_frame);
    if (is_inner && !search.crossed_signal) {
        calls->inner_callers = calls->inner_callers ? calls->inner_callers : &index_empty;
        index_set(&calls->inner_callers, &thread->arena, key, true);
    }
    errno = saved_errno;
    return is_inner;
}

static bool is_ours(const struct stack_frame *frame)
{
    return module_holds(frame->module, (uintptr_t)is_ours);
}

/* A walk that stops early may simply not have got to the wrapper, if it ends not far below it. */
void interruption_check_sample(struct thread *thread, const struct unwinder *stack)
{
    enum { DEEPEST_CALL_BYTES = 1 << 20 };
    uintptr_t open_frame = thread->call_frame;
    if (!open_frame || !stack->depth || is_ours(&stack->frames[0]))
        return;
    for (size_t i = 1; i < stack->depth; i++)
        if (stack->frames[i].stack_pointer == open_frame && is_ours(&stack->frames[i - 1]))
            return;
    uintptr_t outermost = stack->frames[stack->depth - 1].stack_pointer;
    if (stack->reached_top || open_frame - outermost > DEEPEST_CALL_BYTES)
        interruption_begin(thread);
}
