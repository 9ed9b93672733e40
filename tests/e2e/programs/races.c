/* Threads that come and go, mark regions, pause and take locks while the keeper takes snapshots.
 * The program itself has no race, so whatever ThreadSanitizer reports is hpcprof's. */
#include <mpi.h>
#include <pthread.h>

#include "plant.h"
#include "tasks.h"

enum { THREADS = 4, WAVES = 80, STEPS = 100 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static __itt_domain *domain;
static __itt_string_handle *names[3];
static MPI_Request handed_over = MPI_REQUEST_NULL;

/* Each thread completes the send that another has started. */
static void pass_a_request(void)
{
    static const int sent;
    int received;
    pthread_mutex_lock(&mutex);
    MPI_Wait(&handed_over, MPI_STATUS_IGNORE);
    MPI_Isend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &handed_over);
    MPI_Recv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    pthread_mutex_unlock(&mutex);
}

static void *work(void *self)
{
    __itt_thread_set_name("worker");
    for (int step = 0; step < STEPS; step++) {
        __itt_id id = __itt_id_make(self, (unsigned)step);
        __itt_task_begin_overlapped(domain, id, __itt_null, names[2]);
        __itt_task_begin(domain, __itt_null, __itt_null, names[step % 2]);
        pass_a_request();
        if (step % 50 == 25) {
            __itt_pause();
            __itt_resume();
        }
        __itt_task_end(domain);
        __itt_task_end_overlapped(domain, id);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int level;
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    domain = DOMAIN;
    names[0] = NAME("even");
    names[1] = NAME("odd");
    names[2] = NAME("overlapped");
    for (int wave = 0; wave < WAVES; wave++) {
        for (int i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, work, (char *)&level + i);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    MPI_Finalize();
    return 0;
}
