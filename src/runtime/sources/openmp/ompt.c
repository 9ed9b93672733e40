/* The OpenMP tools interface, which libomp and the vendors' runtimes have. GCC ships no
 * omp-tools.h, so the few names needed are declared here, with OpenMP 5.0's values. */
#include <dlfcn.h>
#include <stdlib.h>

#include "src/runtime/sources/openmp/gomp.h"
#include "src/runtime/sources/openmp/turns.h"

typedef union {
    uint64_t value;
    void *pointer;
} ompt_data;

typedef void *ompt_lookup(const char *name);

struct ompt_tool {
    int (*initialize)(ompt_lookup *lookup, int device, ompt_data *tool);
    void (*finalize)(ompt_data *tool);
    ompt_data data;
};

enum {
    ON_PARALLEL_BEGIN = 3,
    ON_PARALLEL_END = 4,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_SYNC_REGION_WAIT = 16,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27,
    ON_NEST_LOCK = 28,
};
enum { SCOPE_BEGIN = 1 };
enum { MUTEX_LOCK = 1, MUTEX_NEST_LOCK = 3, MUTEX_CRITICAL = 5, MUTEX_ATOMIC, MUTEX_ORDERED };

enum { TASK_YIELDS = 2, TASK_SWITCHES = 7 };

/* An explicit task's data is the address of that of the task it interrupted, with this bit. An
 * implicit task's must stay 0: libomp reuses it in a wait for dependences, and aborts otherwise. */
enum { INTERRUPTED_WORK = 1 };

static THREAD_LOCAL struct {
    struct team started;
    unsigned unmeasured_depth; /* of the constructs that it is in, within the measured one */
    bool awaits_turn;
} self;

static void on_parallel_begin(ompt_data *task, const void *frame, ompt_data *parallel,
                              unsigned size, int flags, const void *code)
{
    struct thread *thread = thread_if_attached();
    struct team team =
        thread ? openmp_fork(thread, (uintptr_t)code, ADDRESS_RETURN) : (struct team){0};
    parallel->pointer = team.construct;
    if (team.construct)
        self.started = team;
}

static void on_parallel_end(ompt_data *parallel, ompt_data *task, int flags, const void *code)
{
    if (parallel->pointer && parallel->pointer == self.started.construct && thread_if_attached())
        openmp_join(thread_current, &self.started);
}

static void on_implicit_task(int endpoint, ompt_data *parallel, ompt_data *task, unsigned size,
                             unsigned member, int flags)
{
    struct thread *thread = thread_if_attached();
    if (!thread)
        return;
    if (endpoint == SCOPE_BEGIN && parallel && parallel->pointer) {
        self.unmeasured_depth = 0;
        openmp_member_begins(thread, parallel->pointer, member == 0 ? size : 0);
    } else if (endpoint == SCOPE_BEGIN) {
        self.unmeasured_depth++;
    } else if (self.unmeasured_depth) {
        self.unmeasured_depth--;
    } else {
        openmp_set_working(thread, false);
    }
}

/* A worker learns of the end of its last wait only at the next fork, and without its construct. */
static void on_wait(int kind, int endpoint, ompt_data *parallel, ompt_data *task, const void *code)
{
    bool waits = endpoint == SCOPE_BEGIN;
    if (waits || parallel || self.unmeasured_depth)
        openmp_set_working(thread_current, !waits);
}

/* An untied task also switches back, before it has ended. */
static void on_task_schedule(ompt_data *prior, int status, ompt_data *next)
{
    if (!prior || !next)
        return;
    if ((prior->value & ~(uint64_t)INTERRUPTED_WORK) == (uintptr_t)next)
        openmp_set_working(thread_current, prior->value & INTERRUPTED_WORK);
    else if (status == TASK_SWITCHES || status == TASK_YIELDS)
        next->value =
            (uintptr_t)prior | (openmp_set_working(thread_current, true) ? INTERRUPTED_WORK : 0);
}

/* What a wait for that kind of mutex is reported as from here; NULL if it is not. */
static struct outside_function *reported_as(int kind)
{
    if (!activity_is_watched(WATCH_TURNS))
        return NULL;
    if (kind == MUTEX_CRITICAL)
        return &turns_critical;
    if (openmp_runtime.is_static && kind == MUTEX_LOCK)
        return &turns_lock;
    return openmp_runtime.is_static && kind == MUTEX_NEST_LOCK ? &turns_nest_lock : NULL;
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t object,
                             const void *code)
{
    if (reported_as(kind))
        outside_call_begins(&(struct outside_call){
            .function = reported_as(kind), .object = object, .caller = (uintptr_t)code});
    if (kind == MUTEX_CRITICAL || kind == MUTEX_ATOMIC)
        self.awaits_turn = section_awaited(thread_current, object);
    else if (kind == MUTEX_ORDERED)
        self.awaits_turn = openmp_turn_awaited(thread_current);
}

static void on_mutex_acquired(int kind, uint64_t object, const void *code)
{
    if (self.awaits_turn && kind == MUTEX_ORDERED)
        openmp_turn_taken(thread_current);
    else if (self.awaits_turn)
        section_entered(thread_current, object);
    self.awaits_turn = false;
    if (reported_as(kind))
        outside_call_ends(0);
}

/* In place of the above, for a lock that the thread holds already. */
static void on_nest_lock(int endpoint, uint64_t object, const void *code)
{
    if (endpoint == SCOPE_BEGIN)
        outside_call_ends(0);
}

static int initialize(ompt_lookup *lookup, int device, ompt_data *tool)
{
    int (*set)(int event, void *callback) = lookup("ompt_set_callback");
    if (!set)
        return 0;
    set(ON_PARALLEL_BEGIN, on_parallel_begin);
    set(ON_PARALLEL_END, on_parallel_end);
    set(ON_IMPLICIT_TASK, on_implicit_task);
    set(ON_SYNC_REGION_WAIT, on_wait);
    set(ON_TASK_SCHEDULE, on_task_schedule);
    set(ON_MUTEX_ACQUIRE, on_mutex_acquire);
    set(ON_MUTEX_ACQUIRED, on_mutex_acquired);
    const struct module *runtime = module_at((uintptr_t)lookup);
    openmp_runtime.is_static = runtime && runtime->is_executable;
    if (reported_as(MUTEX_NEST_LOCK))
        set(ON_NEST_LOCK, on_nest_lock);
    POKE(openmp_runtime.has_ompt, true);
    return 1;
}

static void finalize(ompt_data *tool)
{
}

EXPORTED struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime);

/* There is room for one tool only, and one that the user has asked for comes first. */
struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct ompt_tool ours = {initialize, finalize, {0}};
    __typeof__(&ompt_start_tool) next = dlsym(RTLD_NEXT, "ompt_start_tool");
    dlerror();
    struct ompt_tool *other = next ? next(version, runtime) : NULL;
    return other || getenv("OMP_TOOL_LIBRARIES") || !thread_attach() ? other : &ours;
}

/* libomp reports no wait for a task's dependences, so we stand in front of those calls. */
#define DEPENDENCES(name)                                                        \
    EXPORTED void name(long a, long b, long c, long d, long e, long f, long g);  \
    void name(long a, long b, long c, long d, long e, long f, long g)            \
    {                                                                            \
        __typeof__(&(name)) next = GOMP_NEXT(name, __builtin_return_address(0)); \
        bool was_working = openmp_set_working(thread_current, false);            \
        next(a, b, c, d, e, f, g);                                               \
        openmp_set_working(thread_current, was_working);                         \
    }

DEPENDENCES(__kmpc_omp_wait_deps)
DEPENDENCES(__kmpc_omp_taskwait_deps_51)
