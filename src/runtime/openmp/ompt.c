/* The OpenMP tools interface, which libomp and the vendors' runtimes have. GCC ships no
 * omp-tools.h, so the few names needed are declared here, with OpenMP 5.0's values. */
#include <dlfcn.h>
#include <stdlib.h>

#include "src/runtime/process.h"
#include "src/runtime/thread.h"
#include "src/runtime/threading/waits.h"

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
enum { MUTEX_LOCK = 1, MUTEX_NEST_LOCK = 3, MUTEX_CRITICAL = 5 };

/* In a task's data. */
enum { TASK_WAITS = 1, TASK_IS_MEASURED_MEMBER = 2 };

static __thread struct team started __attribute__((tls_model("initial-exec")));

static void on_parallel_begin(ompt_data *task, const void *frame, ompt_data *parallel,
                              unsigned size, int flags, const void *code)
{
    struct thread *thread = thread_if_attached();
    struct team team =
        thread ? openmp_fork(thread, (uintptr_t)code, ADDRESS_RETURN) : (struct team){0};
    parallel->pointer = team.construct;
    if (team.construct)
        started = team;
}

static void on_parallel_end(ompt_data *parallel, ompt_data *task, int flags, const void *code)
{
    if (parallel->pointer && parallel->pointer == started.construct && thread_if_attached())
        openmp_join(thread_current, &started);
}

static void on_implicit_task(int endpoint, ompt_data *parallel, ompt_data *task, unsigned size,
                             unsigned member, int flags)
{
    struct thread *thread = thread_if_attached();
    if (!thread || !task)
        return;
    if (endpoint == SCOPE_BEGIN) {
        task->value = parallel && parallel->pointer ? TASK_IS_MEASURED_MEMBER : 0;
        if (task->value)
            openmp_member_begins(thread, parallel->pointer, member == 0 ? size : 0);
    } else if (task->value & TASK_IS_MEASURED_MEMBER) {
        openmp_set_working(thread, false);
    }
}

/* A worker learns of the end of its last wait only at the next fork, and without its construct. */
static void on_wait(int kind, int endpoint, ompt_data *parallel, ompt_data *task, const void *code)
{
    bool waits = endpoint == SCOPE_BEGIN;
    if (!task)
        return;
    task->value = (task->value & ~(uint64_t)TASK_WAITS) | (waits ? TASK_WAITS : 0);
    if (waits || parallel || !(task->value & TASK_IS_MEASURED_MEMBER))
        openmp_set_working(thread_current, !waits);
}

static void on_task_schedule(ompt_data *prior, int status, ompt_data *next)
{
    if (next)
        openmp_set_working(thread_current, !(next->value & TASK_WAITS));
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t object,
                             const void *code)
{
    if (kind == MUTEX_LOCK || kind == MUTEX_NEST_LOCK || kind == MUTEX_CRITICAL)
        wait_begin(kind == MUTEX_CRITICAL ? WAIT_omp_critical
                   : kind == MUTEX_LOCK   ? WAIT_omp_set_lock
                                          : WAIT_omp_set_nest_lock,
                   (const void *)object, (uintptr_t)code, 0);
}

static void on_mutex_acquired(int kind, uint64_t object, const void *code)
{
    if (kind == MUTEX_LOCK || kind == MUTEX_NEST_LOCK || kind == MUTEX_CRITICAL)
        wait_end();
}

/* In place of the above, for a lock that the thread holds already. */
static void on_nest_lock(int endpoint, uint64_t object, const void *code)
{
    if (endpoint == SCOPE_BEGIN)
        wait_end();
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
    if (settings.collect >= COLLECT_THREADING) {
        set(ON_MUTEX_ACQUIRE, on_mutex_acquire);
        set(ON_MUTEX_ACQUIRED, on_mutex_acquired);
        set(ON_NEST_LOCK, on_nest_lock);
    }
    POKE(openmp_has_ompt, true);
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
