#include "reports/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

enum { BATCH = 32, ITEMS_PER_WORKER = 64, BAR_WIDTH = 40, REDRAW_NS = 200000000 };

size_t parallel_workers(size_t items)
{
    cpu_set_t cpus;
    size_t cores =
        sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : WORKERS_MAX;
    return LARGER(1, SMALLER(SMALLER(cores, WORKERS_MAX), items / ITEMS_PER_WORKER));
}

static void draw(struct parallel *parallel, size_t done)
{
    uint64_t now = read_clock_ns(CLOCK_MONOTONIC_COARSE),
             drawn = __atomic_load_n(&parallel->drawn_ns, __ATOMIC_RELAXED);
    if (!parallel->started_ns || now < LARGER(parallel->started_ns, drawn) + REDRAW_NS ||
        !__atomic_compare_exchange_n(&parallel->drawn_ns, &drawn, now, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
        return;
    size_t count = parallel->end - parallel->first;
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '-', BAR_WIDTH);
    memset(bar, '#', done * BAR_WIDTH / count);
    fprintf(stderr, "\r%-8s [%s] %3zu%%", parallel->activity, bar, done * 100 / count);
}

bool parallel_take(struct parallel *parallel, size_t *first, size_t *end)
{
    *first = __atomic_fetch_add(&parallel->next, BATCH, __ATOMIC_RELAXED);
    *end = SMALLER(*first + BATCH, parallel->end);
    if (*first >= parallel->end)
        return false;
    draw(parallel, *first - parallel->first);
    return true;
}

void parallel_run(struct parallel *parallel, void *(*work)(void *), void *workers, size_t size,
                  size_t count)
{
    pthread_t threads[WORKERS_MAX];
    size_t started = 1;
    parallel->next = parallel->first;
    parallel->started_ns = isatty(STDERR_FILENO) ? read_clock_ns(CLOCK_MONOTONIC_COARSE) : 0;
    while (started < count &&
           pthread_create(&threads[started], NULL, work, (char *)workers + started * size) == 0)
        started++;
    work(workers);
    while (--started > 0)
        pthread_join(threads[started], NULL);
    if (parallel->drawn_ns)
        fputs("\r\033[K", stderr);
}
