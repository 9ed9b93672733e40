/* The calls in which an OpenMP thread waits for its turn: locks, critical and atomic sections, and
 * ordered loops. Of libomp's, only those that OMPT does not report are here. */
#include "src/runtime/sources/openmp/turns.h"

#include "src/runtime/sources/openmp/gomp.h"

struct section_slot section_slots[1 << SECTION_SLOT_BITS];

enum { TURN_TRAITS = OUTSIDE_IDLES | OUTSIDE_AWAITS_THREAD | OUTSIDE_MAY_BE_FREE };

struct outside_function turns_lock = OUTSIDE_FUNCTION("omp_set_lock", TURN_TRAITS);
struct outside_function turns_nest_lock = OUTSIDE_FUNCTION("omp_set_nest_lock", TURN_TRAITS);
struct outside_function turns_critical = OUTSIDE_FUNCTION("omp_critical", TURN_TRAITS);

void section_sign(const struct thread *thread, uintptr_t section)
{
    struct section_slot *slot = section_slot(section);
    if (PEEK(slot->user) == thread)
        return;
    POKE(slot->user, thread);
    POKE(slot->entries, 0);
}

void section_entered(struct thread *thread, uintptr_t section)
{
    struct section_slot *slot = section_slot(section);
    section_sign(thread, section);
    POKE(slot->entries, PEEK(slot->entries) + 1);
    openmp_turn_taken(thread);
}

typedef void acquisition(void *object);

/* One of the runtime's functions that take a lock. */
struct taker {
    struct gomp_function take, try;       /* only a lock has the second */
    struct outside_function *reported_as; /* NULL if its waits are not reported */
};

/* The wrappers pass these to their slow halves in registers, so that they need no frame. */
#define CALLER_AND_FRAME (uintptr_t) __builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()

/* Returns whether it has been reported, and so whether its end must be. */
HOT_INLINE bool report_call(const struct taker *taker, void *object, uintptr_t caller,
                            uintptr_t frame)
{
    if (!activity_is_watched(WATCH_TURNS) || !taker->reported_as)
        return false;
    outside_call_begins(
        &(struct outside_call){taker->reported_as, (uintptr_t)object, caller, frame});
    return true;
}

static __attribute__((noinline)) void await_lock(void *lock, struct taker *taker, uintptr_t caller,
                                                 uintptr_t frame)
{
    struct thread *thread = thread_current;
    acquisition *take = gomp_next(&taker->take, caller);
    bool is_reported = report_call(taker, lock, caller, frame);
    bool is_timed = openmp_turn_awaited(thread);
    take(lock);
    if (is_timed)
        openmp_turn_taken(thread);
    if (is_reported)
        outside_call_ends(0);
}

/* A lock that is free costs only the try. */
#define LOCK(name, try_name, reported)                                                      \
    EXPORTED void name(void *lock);                                                         \
    void name(void *lock)                                                                   \
    {                                                                                       \
        static struct taker taker = {                                                       \
            {#name, NULL, &index_empty}, {#try_name, NULL, &index_empty}, reported};        \
        int (*try)(void *) = gomp_next(&taker.try, (uintptr_t)__builtin_return_address(0)); \
        if (UNLIKELY(!try || !try(lock)))                                                   \
            await_lock(lock, &taker, CALLER_AND_FRAME);                                     \
    }

/* A section without a name is known by its function. */
HOT_INLINE uintptr_t section_of(void *name, const struct taker *taker)
{
    return name ? (uintptr_t)name : (uintptr_t)taker;
}

static __attribute__((noinline)) void await_section(void *name, struct taker *taker,
                                                    uintptr_t caller, uintptr_t frame)
{
    struct thread *thread = thread_current;
    acquisition *take = gomp_next(&taker->take, caller);
    bool is_reported = report_call(taker, name, caller, frame);
    bool is_timed = section_awaited(thread, section_of(name, taker));
    take(name);
    if (is_timed)
        section_entered(thread, section_of(name, taker));
    if (is_reported)
        outside_call_ends(0);
}

#define SECTION(function, reported, has_name)                                                     \
    EXPORTED void function(void *argument);                                                       \
    void function(void *argument)                                                                 \
    {                                                                                             \
        static struct taker taker = {{#function, NULL, &index_empty}, .reported_as = (reported)}; \
        acquisition *take = PEEK(taker.take.everywhere);                                          \
        void *name = (has_name) ? argument : NULL;                                                \
        if (LIKELY(take && section_is_unshared(thread_current, section_of(name, &taker))) &&      \
            !activity_is_watched(WATCH_TURNS))                                                    \
            take(argument);                                                                       \
        else                                                                                      \
            await_section(name, &taker, CALLER_AND_FRAME);                                        \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments */
#define TURN_WITH(name, parameters, arguments)                                   \
    EXPORTED uintptr_t name parameters;                                          \
    uintptr_t name parameters                                                    \
    {                                                                            \
        __typeof__(&(name)) next = GOMP_NEXT(name, __builtin_return_address(0)); \
        struct thread *thread = thread_current;                                  \
        bool is_timed = openmp_turn_awaited(thread);                             \
        uintptr_t result = next arguments;                                       \
        if (is_timed)                                                            \
            openmp_turn_taken(thread);                                           \
        return result;                                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* These take up to three words, which are passed on as they came. */
#define TURN(name) TURN_WITH(name, (long a, long b, long c), (a, b, c))

/* These take an index for each loop of the nest, and only libgomp knows how many that is. Words
 * beyond the last are the caller's own stack, and go unused. */
#define EIGHT(m, n) m(n##0), m(n##1), m(n##2), m(n##3), m(n##4), m(n##5), m(n##6), m(n##7)
#define THIRTY_TWO(m) EIGHT(m, 0), EIGHT(m, 1), EIGHT(m, 2), EIGHT(m, 3)
#define PARAMETER(n) long index_##n
#define ARGUMENT(n) index_##n
#define DOACROSS(name) TURN_WITH(name, (THIRTY_TWO(PARAMETER), ...), (THIRTY_TWO(ARGUMENT)))

// clang-format off
LOCK(omp_set_lock, omp_test_lock, &turns_lock)
LOCK(omp_set_lock_, omp_test_lock_, &turns_lock)
LOCK(omp_set_nest_lock, omp_test_nest_lock, &turns_nest_lock)
LOCK(omp_set_nest_lock_, omp_test_nest_lock_, &turns_nest_lock)

SECTION(GOMP_critical_start, &turns_critical, false)
SECTION(GOMP_critical_name_start, &turns_critical, true)
SECTION(GOMP_atomic_start, NULL, false)

TURN(GOMP_ordered_start)
DOACROSS(GOMP_doacross_wait)
DOACROSS(GOMP_doacross_ull_wait)
TURN(__kmpc_doacross_wait)

/* An iteration that skips its ordered section waits for its turn all the same, as it ends. */
TURN(GOMP_loop_ordered_static_next)
TURN(GOMP_loop_ordered_dynamic_next)
TURN(GOMP_loop_ordered_guided_next)
TURN(GOMP_loop_ordered_runtime_next)
TURN(GOMP_loop_ull_ordered_static_next)
TURN(GOMP_loop_ull_ordered_dynamic_next)
TURN(GOMP_loop_ull_ordered_guided_next)
TURN(GOMP_loop_ull_ordered_runtime_next)
TURN(__kmpc_dispatch_fini_4)
TURN(__kmpc_dispatch_fini_4u)
TURN(__kmpc_dispatch_fini_8)
TURN(__kmpc_dispatch_fini_8u)
// clang-format on
