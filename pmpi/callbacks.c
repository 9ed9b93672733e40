#include "pmpi/callbacks.h"

#include "pmpi/lifecycle.h"
#include "pmpi/waitall.h"
#include "src/runtime/base/notes.h"

/* In C and in Fortran, a callback takes at most this many integers and pointers. */
#define PARAMETERS                                                                      \
    uintptr_t w1, uintptr_t w2, uintptr_t w3, uintptr_t w4, uintptr_t w5, uintptr_t w6, \
        uintptr_t w7, uintptr_t w8
#define ARGUMENTS w1, w2, w3, w4, w5, w6, w7, w8

typedef uintptr_t any_callback(PARAMETERS);

enum { STAND_INS = 512 };

static struct callback {
    any_callback *function;
    enum callback_kind kind;
} callbacks[STAND_INS];

/* The open call is closed only if the operation turns out to call MPI. */
static uintptr_t run_operation(struct thread *thread, any_callback *function, PARAMETERS)
{
    uintptr_t frame = thread->call_frame, outer_frame = thread->calls.operation_frame;
    thread->calls.operation_frame = frame;
    uintptr_t result = function(ARGUMENTS);
    thread->calls.operation_frame = outer_frame;
    if (UNLIKELY(thread->call_frame != frame))
        interruption_end(thread, frame);
    return result;
}

static uintptr_t run_outside_call(struct thread *thread, const struct callback *callback,
                                  PARAMETERS)
{
    waitall_before_callback(thread, callback->kind == CALLBACK_ERROR_HANDLER);
    uintptr_t frame = interruption_begin(thread);
    bool is_finalizing = lifecycle_enter_callback(thread);
    uintptr_t result = callback->function(ARGUMENTS);
    if (is_finalizing)
        lifecycle_leave_callback();
    interruption_end(thread, frame);
    return result;
}

static __attribute__((noinline)) uintptr_t run(const struct callback *callback, PARAMETERS)
{
    struct thread *thread = thread_current;
    if (!thread->call_frame)
        return callback->function(ARGUMENTS);
    uintptr_t outer_callback = thread->calls.callback;
    thread->calls.callback = (uintptr_t)callback->function;
    uintptr_t result = callback->kind == CALLBACK_OPERATION
                           ? run_operation(thread, callback->function, ARGUMENTS)
                           : run_outside_call(thread, callback, ARGUMENTS);
    thread->calls.callback = outer_callback;
    return result;
}

/* Error handlers and operations are passed no state, so each needs an address of its own. These
 * are numbered in octal. */
// clang-format off
#define TIMES_8(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define TIMES_64(each, n) \
    TIMES_8(each, n##0) TIMES_8(each, n##1) TIMES_8(each, n##2) TIMES_8(each, n##3) \
    TIMES_8(each, n##4) TIMES_8(each, n##5) TIMES_8(each, n##6) TIMES_8(each, n##7)
#define EACH_STAND_IN(each) \
    TIMES_64(each, 00) TIMES_64(each, 01) TIMES_64(each, 02) TIMES_64(each, 03) \
    TIMES_64(each, 04) TIMES_64(each, 05) TIMES_64(each, 06) TIMES_64(each, 07)

#define DEFINE(n) static uintptr_t stand_in_##n(PARAMETERS) { return run(&callbacks[n], ARGUMENTS); }
#define LIST(n) stand_in_##n,

EACH_STAND_IN(DEFINE)
static any_callback *const stand_ins[STAND_INS] = {EACH_STAND_IN(LIST)};
// clang-format on

uintptr_t callback_stand_in(uintptr_t function, enum callback_kind kind)
{
    enum { LOWEST_ADDRESS = 4096 }; /* predefined callbacks may be small numbers */
    static struct lock lock;
    if (function < LOWEST_ADDRESS)
        return function;
    lock_take(&lock);
    size_t i = 0;
    while (i < STAND_INS && callbacks[i].function &&
           ((uintptr_t)callbacks[i].function != function || callbacks[i].kind != kind))
        i++;
    if (i < STAND_INS && !callbacks[i].function)
        callbacks[i] = (struct callback){(any_callback *)function, kind};
    lock_release(&lock);
    if (i < STAND_INS)
        return (uintptr_t)stand_ins[i];
    NOTE_ONCE("The program gave MPI more than %d different callbacks; MPI calls that the rest make "
              "are not counted.",
              STAND_INS);
    return function;
}
