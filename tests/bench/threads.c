/* The cost of an empty OpenMP parallel construct, and of a mutex that nobody else wants. */
#include <pthread.h>

#include "batch.h"

static void construct(void)
{
    /* With more threads, their waking drowns what is measured. */
#pragma omp parallel num_threads(1)
    __asm__ volatile("");
}

static void pair(void)
{
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
}

static void mutex(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

int main(void)
{
    REPORT("serial-mutex", mutex, 5000, 1);
    REPORT("construct-2", pair, 200, 1);
    REPORT("construct-1", construct, 200, 1);
    REPORT("mutex", mutex, 5000, 1);
    return 0;
}
