/* Two OpenMP threads that take turns to sleep, so that each waits about as long as it works. The
 * program measures its own work. */
#include <omp.h>

#include "units.h"

enum { TURNS = 8 };

static double worked[2];
static volatile unsigned long long many_turns = TURNS;

static void work(void)
{
    double seconds = nap(0.012);
    worked[omp_get_thread_num()] += seconds;
}

#define PRAGMA(text) _Pragma(#text)

#define ORDERED(name, type, ...)                               \
    static APART void name(void)                               \
    {                                                          \
        type turns = (type)many_turns;                         \
        PRAGMA(omp parallel for ordered schedule(__VA_ARGS__)) \
        for (type i = 0; i < turns; i++) {                     \
            PRAGMA(omp ordered)                                \
            work();                                            \
        }                                                      \
    }

ORDERED(ordered_static, int, static, 1)
ORDERED(ordered_dynamic, long, dynamic)
ORDERED(ordered_guided, unsigned long long, guided)
ORDERED(ordered_runtime, unsigned long long, runtime)

#define SKIPPING(name, type)                                 \
    static APART void name(void)                             \
    {                                                        \
        type turns = 2 * (type)many_turns;                   \
        PRAGMA(omp parallel for ordered schedule(static, 1)) \
        for (type i = 0; i < turns; i++)                     \
            if (i % 2 == 0) {                                \
                PRAGMA(omp ordered)                          \
                work();                                      \
            }                                                \
    }

SKIPPING(skipping, int)
SKIPPING(skipping_wide, unsigned long long)

static APART void doacross(void)
{
#pragma omp parallel for ordered(7) schedule(static, 1)
    for (int a = 0; a < TURNS; a++)
        for (int b = 0; b < 1; b++)
            for (int c = 0; c < 1; c++)
                for (int d = 0; d < 1; d++)
                    for (int e = 0; e < 1; e++)
                        for (int f = 0; f < 1; f++)
                            for (int g = 0; g < 1; g++) {
#pragma omp ordered depend(sink : a - 1, b, c, d, e, f, g)
                                work();
#pragma omp ordered depend(source)
                            }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): statements */
/* Each thread first has the section to itself, for long enough to seem its only user. */
#define EXCLUSIVE(name, enter, leave)            \
    static APART void name(void)                 \
    {                                            \
        PRAGMA(omp parallel)                     \
        for (int i = -100; i < TURNS / 2; i++) { \
            enter                                \
            {                                    \
                if (i >= 0)                      \
                    work();                      \
            }                                    \
            leave;                               \
        }                                        \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

static omp_lock_t lock;
static omp_nest_lock_t nest_lock;

EXCLUSIVE(unnamed, PRAGMA(omp critical), )
EXCLUSIVE(named, PRAGMA(omp critical(name)), )
EXCLUSIVE(locked, omp_set_lock(&lock);, omp_unset_lock(&lock))
EXCLUSIVE(nested, omp_set_nest_lock(&nest_lock); omp_set_nest_lock(&nest_lock);
          , omp_unset_nest_lock(&nest_lock); omp_unset_nest_lock(&nest_lock))

static int has_started;

static void long_task(void)
{
    __atomic_store_n(&has_started, 1, __ATOMIC_RELEASE);
    for (int i = 0; i < TURNS; i++)
        work();
}

/* So that the other thread runs the task, and this one is left to wait. */
static void work_until_started(void)
{
    while (!__atomic_exchange_n(&has_started, 0, __ATOMIC_ACQUIRE))
        work();
}

#define DEPENDENT(name, wait)                   \
    static APART void name(void)                \
    {                                           \
        PRAGMA(omp parallel)                    \
        PRAGMA(omp single)                      \
        {                                       \
            PRAGMA(omp task depend(out : lock)) \
            long_task();                        \
            work_until_started();               \
            wait;                               \
        }                                       \
    }

DEPENDENT(undeferred, PRAGMA(omp task if (0) depend(in : lock)) work())
DEPENDENT(taskwait, PRAGMA(omp taskwait depend(in : lock)))

/* The worker waits for a task's dependences while it is in the construct's closing barrier. */
static APART void in_last_barrier(void)
{
#pragma omp parallel
#pragma omp master
    {
#pragma omp task
        {
#pragma omp task if (0) depend(in : lock)
            long_task();
        }
        work_until_started();
    }
}

static APART void taskloop(void)
{
#pragma omp parallel
#pragma omp single
    {
        int creator = omp_get_thread_num();
#pragma omp taskloop num_tasks(2)
        for (int i = 0; i < 2; i++)
            if (omp_get_thread_num() == creator)
                work_until_started();
            else
                long_task();
    }
}

int main(void)
{
    const struct scenario all[] = {
        SCENARIO(ordered_static),  SCENARIO(ordered_dynamic), SCENARIO(ordered_guided),
        SCENARIO(ordered_runtime), SCENARIO(skipping),        SCENARIO(skipping_wide),
        SCENARIO(doacross),        SCENARIO(unnamed),         SCENARIO(named),
        SCENARIO(locked),          SCENARIO(nested),          SCENARIO(undeferred),
        SCENARIO(taskwait),        SCENARIO(taskloop),        SCENARIO(in_last_barrier)};
    omp_set_num_threads(2);
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest_lock);
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        worked[0] = worked[1] = 0;
        all[i].run();
        truth(all[i].name, worked[0] + worked[1]);
    }
    return 0;
}
