/* Starts threads and processes that end at once. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "batch.h"

static void forks(void)
{
    if (fork() == 0)
        _exit(0);
    wait(NULL);
}

static void runs_a_shell(void)
{
    if (system("exit 0") != 0) /* NOLINT(cert-env33-c) */
        abort();
}

static void *do_nothing(void *unused)
{
    return NULL;
}

static void starts_a_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, do_nothing, NULL) == 0)
        pthread_join(thread, NULL);
}

int main(void)
{
    REPORT("fork", forks, 10, 1);
    REPORT("system", runs_a_shell, 10, 1);
    REPORT("thread", starts_a_thread, 10, 1);
    return 0;
}
