/* The program's calls of functions outside MPI, such as the C library's. A wrapper only reports its
 * call here, and touches no table: it may run on a thread that has none, inside MPI or the
 * profiler, in a signal handler that has interrupted another wrapper, or in a run that its source
 * takes no part in. The sources hear of a call only if it is the program's own and safe to record.
 */
#ifndef HPCPROF_RUNTIME_OUTSIDE_CALLS_H
#define HPCPROF_RUNTIME_OUTSIDE_CALLS_H

#include "src/runtime/core/sites.h"

enum outside_trait {
    OUTSIDE_IDLES = 1 << 0,         /* the call is also a wait; see activity.h */
    OUTSIDE_AWAITS_THREAD = 1 << 1, /* through a lock, a condition or the like */
    OUTSIDE_MAY_BE_FREE = 1 << 2,   /* that cannot be tried first, so it may not have had to wait */
};

/* Not constant, since it gets its id on first use. Every source hears of all calls, and knows its
 * own by their traits or by this address. */
struct outside_function {
    struct function function;
    unsigned traits;
};

#define OUTSIDE_FUNCTION(text, its_traits)                                               \
    {                                                                                    \
        .function = {.name = (text), .traits = FUNCTION_NOT_MPI}, .traits = (its_traits) \
    }

struct outside_call {
    struct outside_function *function;
    uintptr_t object; /* what it works on: an address, a small number, or 0 */
    uintptr_t caller; /* the return address */
    uintptr_t frame;  /* the wrapper's frame address, or 0 */
};

/* The call that the wrapper in which this stands has received. */
#define THIS_OUTSIDE_CALL(its_function, its_object)                           \
    (&(struct outside_call){.function = (its_function),                       \
                            .object = (uintptr_t)(its_object),                \
                            .caller = (uintptr_t)__builtin_return_address(0), \
                            .frame = (uintptr_t)__builtin_dwarf_cfa()})

/* Around the real function, always both. They nest, and only the outermost counts. `bytes` is what
 * the call has moved, if anything. Both keep errno. */
void outside_call_begins(const struct outside_call *call);
void outside_call_ends(uint64_t bytes);

#endif
