/* Built with -DNAME=..., a library that calls MPI. Without, a program that opens the libraries in
 * its arguments in turn, on one thread, and calls the nth n times from each of two. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>

#ifdef NAME

__attribute__((noinline)) void NAME(int calls)
{
    for (int i = 0; i < calls; i++)
        MPI_Barrier(MPI_COMM_SELF);
}

void (*const entry)(int) = NAME;

#else

#include "plant.h"

static pthread_barrier_t turn;
static void (*call)(int);
static int calls;

static void *follow(void *unused)
{
    for (pthread_barrier_wait(&turn); call; pthread_barrier_wait(&turn)) {
        call(calls);
        pthread_barrier_wait(&turn);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int level;
    pthread_t other;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&other, NULL, follow, NULL);
    for (calls = 1; calls < argc; calls++) {
        void *library = dlopen(argv[calls], RTLD_NOW);
        CHECK(library);
        call = *(void (**)(int))dlsym(library, "entry");
        printf("%p\n", (void *)call);
        call(calls);
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
        dlclose(library);
    }
    call = NULL;
    pthread_barrier_wait(&turn);
    pthread_join(other, NULL);
    MPI_Finalize();
    return 0;
}

#endif
