/* Four threads run a task each, and one of them a sub-task inside it. There is no MPI.
 *
 *   cc -O2 -g -pthread tasks.c $(pkg-config --cflags --libs hpcprof-itt) -o tasks
 *   hpcprof ./tasks && hpcreport regions results/ --per-thread
 */
#include <ittnotify.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, TERMS = 20000000 };

static __itt_domain *domain;
static __itt_string_handle *task_name, *subtask_name;

struct worker {
    pthread_t thread;
    int number;
    double sum;
};

static double sum_series(long terms)
{
    double sum = 0;
    for (long n = 1; n <= terms; n++)
        sum += 1 / ((double)n * (double)n);
    return sum;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    char name[32];
    snprintf(name, sizeof name, "worker %d", worker->number);
    __itt_thread_set_name(name);

    __itt_task_begin(domain, __itt_null, __itt_null, task_name);
    worker->sum = sum_series(TERMS);
    if (worker->number == 0) {
        __itt_task_begin(domain, __itt_null, __itt_null, subtask_name);
        worker->sum = sum_series(2L * TERMS);
        __itt_task_end(domain);
    }
    __itt_task_end(domain);
    return NULL;
}

int main(void)
{
    domain = __itt_domain_create("example");
    task_name = __itt_string_handle_create("task");
    subtask_name = __itt_string_handle_create("subtask");

    struct worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i;
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            return EXIT_FAILURE;
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        printf("worker %d: %.9f\n", i, workers[i].sum);
    }
    return EXIT_SUCCESS;
}
