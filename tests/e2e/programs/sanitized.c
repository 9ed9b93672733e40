/* A clean program with threads, a handler and a child; given an argument, it also has a race. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "plant.h"
#include "work.h"

WORKER(compute)

static int racy;
static volatile sig_atomic_t handled;

static void *work(void *races)
{
    if (races)
        racy++;
    compute(0.05);
    return NULL;
}

static void note_signal(int number)
{
    handled = 1;
}

static void run_threads(void *races)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, work, races) == 0);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0 && handled);
    run_threads(argv[1]);
    int status;
    pid_t child = fork();
    if (child == 0) {
        run_threads(NULL);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    printf("the child gave %d\n", status);
    return 0;
}
