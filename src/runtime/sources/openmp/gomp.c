/* libgomp has no tools interface, so we stand in front of the calls that GCC compiles to. */
#include "src/runtime/sources/openmp/gomp.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "src/runtime/base/next.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/sources/openmp/openmp.h"

static void *find_beside(uintptr_t address, const char *name)
{
    Dl_info caller;
    void *module =
        dladdr((void *)address, &caller) ? dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *function = module ? dlsym(module, name) : NULL;
    return module_is_ours((uintptr_t)function) ? NULL : function;
}

/* After a tail call from the outlined function, the return address is our own. */
void *gomp_find(struct gomp_function *function, uintptr_t caller)
{
    static struct lock lock;
    static struct arena arena;
    if (module_is_ours(caller) && openmp_of(thread_current)->outlined)
        caller = openmp_of(thread_current)->outlined;
    void *found = index_find(ACQUIRE(function->by_caller), caller);
    if (found)
        return found;
    if ((found = dlsym(RTLD_NEXT, function->name)))
        POKE(function->everywhere, found);
    else if (!(found = find_beside(caller, function->name)))
        found = next_in_any_module(function->name);
    dlerror();
    lock_take(&lock);
    index_set(&function->by_caller, &arena, caller, (uintptr_t)found);
    lock_release(&lock);
    return found;
}

typedef void outlined(void *);

/* A construct's execution, on the stack of the thread that starts it. */
struct launch {
    struct thread *master;
    struct team team;
};

int omp_get_num_threads(void);
int omp_get_max_threads(void);

static void run_member(void *argument)
{
    const struct briefing *briefing = argument;
    struct thread *thread = thread_if_attached();
    if (thread) {
        openmp_of(thread)->outlined = (uintptr_t)briefing->function;
        openmp_member_begins(thread, briefing->construct,
                             thread == briefing->master ? (unsigned)briefing->team_size() : 0);
    }
    briefing->function(briefing->data);
    if (thread)
        openmp_set_working(thread, false);
}

/* Redirects the function and its data, if the construct is to be measured. */
static struct launch begin_launch(outlined **function, void **data, void *first_word)
{
    struct launch launch = {thread_if_attached()};
    /* The first call into libomp starts it, and with it OMPT. */
    if (launch.master && UNLIKELY(!openmp_of(launch.master)->constructs))
        GOMP_NEXT(omp_get_max_threads, *function)();
    if (!launch.master || PEEK(openmp_runtime.has_ompt))
        return launch;
    launch.team = openmp_fork(launch.master, (uintptr_t)*function, ADDRESS_EXACT);
    if (!launch.team.construct)
        return launch;
    /* Left unwritten, it stays in the members' caches. */
    struct briefing *briefing = &launch.team.construct->briefing;
    if (briefing->function != *function || briefing->data != *data ||
        briefing->first_word != first_word)
        *briefing = (struct briefing){.first_word = first_word,
                                      .function = *function,
                                      .data = *data,
                                      .construct = launch.team.construct,
                                      .master = launch.master,
                                      .team_size = GOMP_NEXT(omp_get_num_threads, *function)};
    *function = run_member;
    *data = briefing;
    return launch;
}

#define UNPARENTHESISED(...) __VA_ARGS__

#define PARALLEL(name, parameters, arguments)                                       \
    EXPORTED void name(outlined *function, void *data, UNPARENTHESISED parameters); \
    void name(outlined *function, void *data, UNPARENTHESISED parameters)           \
    {                                                                               \
        __typeof__(&(name)) next = GOMP_NEXT(name, function);                       \
        struct launch launch = begin_launch(&function, &data, NULL);                \
        next(function, data, UNPARENTHESISED arguments);                            \
        openmp_join(launch.master, &launch.team);                                   \
    }

#define CHUNKED_LOOP(name)                                                                       \
    PARALLEL(name, (unsigned size, long first, long end, long step, long chunk, unsigned flags), \
             (size, first, end, step, chunk, flags))
#define RUNTIME_LOOP(name)                                                           \
    PARALLEL(name, (unsigned size, long first, long end, long step, unsigned flags), \
             (size, first, end, step, flags))

// clang-format off
PARALLEL(GOMP_parallel, (unsigned size, unsigned flags), (size, flags))
PARALLEL(GOMP_parallel_sections, (unsigned size, unsigned count, unsigned flags), (size, count, flags))
CHUNKED_LOOP(GOMP_parallel_loop_static)
CHUNKED_LOOP(GOMP_parallel_loop_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_guided)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
RUNTIME_LOOP(GOMP_parallel_loop_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

EXPORTED unsigned GOMP_parallel_reductions(outlined *function, void *data, unsigned size, unsigned flags);
// clang-format on

unsigned GOMP_parallel_reductions(outlined *function, void *data, unsigned size, unsigned flags)
{
    __typeof__(&GOMP_parallel_reductions) next = GOMP_NEXT(GOMP_parallel_reductions, function);
    struct launch launch = begin_launch(&function, &data, *(void **)data);
    unsigned members = next(function, data, size, flags);
    openmp_join(launch.master, &launch.team);
    return members;
}

static bool set_working(bool working)
{
    return !PEEK(openmp_runtime.has_ompt) && openmp_set_working(thread_current, working);
}

/* They take and return nothing, a flag or a pointer; a whole register carries any of them. */
#define WAIT(name)                                                               \
    EXPORTED uintptr_t name(uintptr_t argument);                                 \
    uintptr_t name(uintptr_t argument)                                           \
    {                                                                            \
        __typeof__(&(name)) next = GOMP_NEXT(name, __builtin_return_address(0)); \
        bool was_working = set_working(false);                                   \
        uintptr_t result = next(argument);                                       \
        set_working(was_working);                                                \
        return result;                                                           \
    }

// clang-format off
WAIT(GOMP_barrier)
WAIT(GOMP_barrier_cancel)
WAIT(GOMP_loop_end)
WAIT(GOMP_loop_end_cancel)
WAIT(GOMP_sections_end)
WAIT(GOMP_sections_end_cancel)
WAIT(GOMP_single_copy_start)
WAIT(GOMP_single_copy_end)
WAIT(GOMP_taskwait)
WAIT(GOMP_taskwait_depend)
WAIT(GOMP_workshare_task_reduction_unregister)
WAIT(GOMP_taskgroup_end)

/* Tasks run inside those waits, and are work. libgomp copies and rewrites their data, so only the
 * function can be replaced: each gets one of a fixed set of stand-ins. */
enum { STAND_INS = 128 };
// clang-format on

static outlined *task_functions[STAND_INS];

static void run_task(outlined *function, void *data)
{
    bool was_working = set_working(true);
    function(data);
    set_working(was_working);
}

#define EIGHT(m, n) m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7)
#define SIXTY_FOUR(m, n) \
    EIGHT(m, n##0)       \
    EIGHT(m, n##1)       \
    EIGHT(m, n##2) EIGHT(m, n##3) EIGHT(m, n##4) EIGHT(m, n##5) EIGHT(m, n##6) EIGHT(m, n##7)
#define IN_OCTAL(m) SIXTY_FOUR(m, 00) SIXTY_FOUR(m, 01)
#define DEFINE_STAND_IN(n)                       \
    static void stand_in_##n(void *data)         \
    {                                            \
        run_task(PEEK(task_functions[n]), data); \
    }
#define LIST_STAND_IN(n) stand_in_##n,

IN_OCTAL(DEFINE_STAND_IN)

static outlined *stand_in_for(outlined *function)
{
    static outlined *const stand_ins[STAND_INS] = {IN_OCTAL(LIST_STAND_IN)};
    if (PEEK(openmp_runtime.has_ompt) || !openmp_of(thread_current)->construct)
        return function;
    for (size_t tries = 0, at = (uintptr_t)function / 16; tries < STAND_INS; tries++, at++) {
        outlined *holder = PEEK(task_functions[at % STAND_INS]);
        if (!holder &&
            __atomic_compare_exchange_n(&task_functions[at % STAND_INS], &holder, function, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            holder = function;
        if (holder == function)
            return stand_ins[at % STAND_INS];
    }
    NOTE_ONCE("There are more than %d OpenMP task constructs; the others' time counts as waiting.",
              STAND_INS);
    return function;
}

/* As in GCC's gomp-constants.h. */
enum { TASK_HAS_DEPENDENCES = 1 << 3, TASKLOOP_HAS_NO_GROUP = 1 << 11 };

/* A task that may not be deferred waits for those that it depends on. */
static bool task_waits(long if_clause, long flags)
{
    return !(uint8_t)if_clause && flags & TASK_HAS_DEPENDENCES;
}

static bool taskloop_waits(long flags, long unused)
{
    return !(flags & TASKLOOP_HAS_NO_GROUP);
}

/* Versions of GCC differ in how many arguments follow; all are passed on as they came. */
#define TASK(name, call_waits)                                                                     \
    EXPORTED void name(outlined *function, long a, long b, long c, long d, long e, long f, long g, \
                       long h, long i, long j);                                                    \
    void name(outlined *function, long a, long b, long c, long d, long e, long f, long g, long h,  \
              long i, long j)                                                                      \
    {                                                                                              \
        outlined *stand_in = stand_in_for(function);                                               \
        bool was_working = stand_in != function && call_waits(e, f) && set_working(false);         \
        GOMP_NEXT(name, function)(stand_in, a, b, c, d, e, f, g, h, i, j);                         \
        if (was_working)                                                                           \
            set_working(true);                                                                     \
    }

TASK(GOMP_task, task_waits)
TASK(GOMP_taskloop, taskloop_waits)
TASK(GOMP_taskloop_ull, taskloop_waits)
