/* Planted OpenMP imbalance, serial time and lock waits, on two threads. */
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>

#include "plant.h"
#include "tasks.h"

#define HOLD 0.1

static void uneven(void)
{
    double serial = spin(0.2), waited = 0, worked = 0;
    for (int step = 0; step < 20; step++) {
        double done[2];
#pragma omp parallel num_threads(2) reduction(+ : worked) /* the uneven construct */
        {
            worked += spin(omp_get_thread_num() == step % 2 ? 0.02 : 0.005);
            done[omp_get_thread_num()] = now();
        }
        waited += 2 * now() - done[0] - done[1];
    }
    truth("serial", serial);
    truth("waited", waited);
    truth("worked", worked);
}

static void inner_barriers(void)
{
    double waited = 0;
#pragma omp parallel num_threads(2) reduction(+ : waited)
    for (int step = 0; step < 20; step++) {
        double done = 0;
#pragma omp for schedule(static, 1)
        for (int i = 0; i < 2; i++) {
            spin(i == step % 2 ? 0.015 : 0.005);
            done = now();
        }
        waited += now() - done;
    }
    truth("waited", waited);
}

static void constructs(void)
{
    long sum = 0, tasks = 0, sections = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum) num_threads(2)
    for (long i = 0; i < 1000; i++)
        sum += i;
#pragma omp parallel sections reduction(+ : sections) num_threads(2)
    {
#pragma omp section
        sections += 1;
#pragma omp section
#pragma omp parallel num_threads(2)
#pragma omp single
        sections += 2;
    }
#pragma omp parallel reduction(task, + : tasks) num_threads(2)
#pragma omp single
    for (int i = 0; i < 10; i++) {
#pragma omp task in_reduction(+ : tasks)
        tasks += i;
    }
    CHECK(sum == 499500 && sections == 3 && tasks == 45);
}

static omp_lock_t openmp_lock;

static void openmp_locks(void)
{
    omp_init_lock(&openmp_lock);
#pragma omp parallel num_threads(2)
    {
        double start = now();
        omp_set_lock(&openmp_lock);
        truth("lock", now() - start);
        nap(HOLD);
        omp_unset_lock(&openmp_lock);
#pragma omp barrier
        start = now();
#pragma omp critical
        {
            truth("critical", now() - start);
            nap(HOLD);
        }
    }
}

static pthread_mutex_t contended = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;

#define TIMED(function, ...)             \
    do {                                 \
        double start = now();            \
        function(__VA_ARGS__);           \
        truth(#function, now() - start); \
    } while (0)

static void *be_kept_waiting(void *unused)
{
    TIMED(pthread_mutex_lock, &contended);
    TIMED(pthread_rwlock_rdlock, &shared);
    TIMED(sem_wait, &semaphore);
    TIMED(pthread_cond_wait, &changed, &contended);
    TIMED(pthread_barrier_wait, &barrier);
    truth("alone", spin(HOLD));
    return NULL;
}

static void posix_locks(void)
{
    pthread_t thread;
    sem_init(&semaphore, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_mutex_lock(&contended);
    pthread_rwlock_wrlock(&shared);
    pthread_create(&thread, NULL, be_kept_waiting, NULL);
    double alone = spin(HOLD);
    pthread_mutex_unlock(&contended);
    alone += spin(HOLD);
    pthread_rwlock_unlock(&shared);
    alone += spin(HOLD);
    sem_post(&semaphore);
    alone += spin(HOLD);
    pthread_cond_signal(&changed);
    alone += spin(HOLD);
    TIMED(pthread_barrier_wait, &barrier);
    TIMED(pthread_join, thread, NULL);
    truth("alone", alone);
}

static void *await_cancellation(void *unused)
{
    pthread_barrier_wait(&barrier);
    sem_wait(&semaphore);
    return NULL;
}

static void cancelled_wait(void)
{
    pthread_t thread;
    sem_init(&semaphore, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, await_cancellation, NULL);
    pthread_barrier_wait(&barrier);
    truth("sem_wait", spin(HOLD));
    pthread_cancel(thread);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(uneven),      SCENARIO(inner_barriers),
                                                SCENARIO(constructs),  SCENARIO(openmp_locks),
                                                SCENARIO(posix_locks), SCENARIO(cancelled_wait)};
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
