/* Programs whose work is done by other threads and processes. Built with -DWITH_MPI, each scenario
 * runs on the last rank between MPI_Init and a barrier. */
#include <aio.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define STEPS_IN_A_ROUND 300000
#include "plant.h"
#include "tasks.h"
#include "work.h"

#define WORK_S 0.4

static char **arguments;
static sem_t done;

WORKER(in_parent)
WORKER(elsewhere)

static void work(void)
{
    elsewhere(WORK_S);
}

static void nothing(void)
{
}

static void await_child(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void forked(void)
{
    begin("forking");
    pid_t child = fork();
    if (child == 0) {
        work();
        _exit(0);
    }
    await_child(child);
    end();
}

static void forked_then_executed(void)
{
    pid_t child = fork();
    if (child == 0) {
        work();
        execlp("true", "true", NULL);
    }
    await_child(child);
}

static void through_a_shell(void)
{
    char command[4096];
    snprintf(command, sizeof command, "%s work; true", arguments[2]);
    CHECK(system(command) == 0); /* NOLINT(cert-env33-c) */
}

static void spawn_with(char **environment)
{
    pid_t child;
    CHECK(posix_spawn(&child, arguments[2], NULL, NULL, (char *[]){arguments[2], "work", NULL},
                      environment) == 0);
    await_child(child);
}

static void posix_spawned(void)
{
    spawn_with(environ);
}

static void without_environment(void)
{
    spawn_with((char *[]){NULL});
}

static void paused_parent(void)
{
    __itt_pause();
    posix_spawned();
    forked();
    __itt_resume();
}

static void resumed_parent(void)
{
    __itt_resume();
    posix_spawned();
}

static void terminated(void)
{
    pid_t child = fork();
    if (child == 0) {
        work();
        raise(SIGTERM);
    }
    CHECK(waitpid(child, NULL, 0) == child);
}

static void before_exec(void)
{
    elsewhere(WORK_S / 2);
    execl("/nonexistent", "nothing", NULL);
    execlp("no-such-program", "nothing", NULL);
    elsewhere(WORK_S / 2);
    execl(arguments[2], arguments[2], "nothing", NULL);
}

static void exec_without_environment(void)
{
    execle(arguments[2], arguments[2], "work", NULL, (char *[]){NULL});
}

static void daemonised(void)
{
    CHECK(daemon(1, 1) == 0);
    work();
}

static void quick_end(void)
{
    work();
    quick_exit(0);
}

static void raw_end(void)
{
    work();
    syscall(SYS_exit_group, 0);
}

static void trivial_children(void)
{
    for (int i = 0; i < 500; i++) {
        pid_t child = fork();
        if (child == 0 && i % 2)
            execlp("true", "true", NULL);
        if (child == 0)
            _exit(0);
        await_child(child);
    }
}

static int work_in_thread(void *unused)
{
    work();
    return 0;
}

static void iso_thread(void)
{
    thrd_t thread;
    CHECK(thrd_create(&thread, work_in_thread, NULL) == thrd_success);
    thrd_join(thread, NULL);
}

static void work_at_the_end(void *unused)
{
    CHECK(elsewhere(WORK_S) > 0); /* no tail call, so that it has a caller */
}

static void *set_key(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

static void key_destructor(void)
{
    pthread_t thread;
    pthread_key_t key;
    CHECK(pthread_key_create(&key, work_at_the_end) == 0);
    CHECK(pthread_create(&thread, NULL, set_key, &key) == 0);
    pthread_join(thread, NULL);
}

static void main_thread_vanishes(void)
{
    thrd_t thread;
    CHECK(thrd_create(&thread, work_in_thread, NULL) == thrd_success);
    syscall(SYS_exit, 0);
}

static void brief_workers(void)
{
    enum { WORKERS = 50 };
    for (int i = 0; i < WORKERS; i++) {
        pid_t child = fork();
        if (child == 0) {
            elsewhere(WORK_S / WORKERS);
            _exit(0);
        }
        await_child(child);
    }
}

static void *work_for_a_moment(void *unused)
{
    elsewhere(0.002);
    return NULL;
}

static void short_threads(void)
{
    for (int i = 0; i < WORK_S / 0.002; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work_for_a_moment, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static void work_when_notified(union sigval unused)
{
    work();
    sem_post(&done);
}

static const struct sigevent on_a_thread = {.sigev_notify = SIGEV_THREAD,
                                            .sigev_notify_function = work_when_notified};

static void timer_thread(void)
{
    timer_t timer;
    struct sigevent event = on_a_thread;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL) == 0);
    CHECK(sem_wait(&done) == 0);
}

static void aio_thread(void)
{
    static char byte;
    static struct aiocb request = {.aio_buf = &byte, .aio_nbytes = 1};
    request.aio_fildes = open("/dev/zero", O_RDONLY);
    request.aio_sigevent = on_a_thread;
    CHECK(aio_read(&request) == 0 && sem_wait(&done) == 0);
}

/* It shares the caller's thread-local variables. */
static void cloned_thread(void)
{
    static char stack[1 << 16] __attribute__((aligned(16)));
    static pid_t tid = 1;
    CHECK(clone(work_in_thread, stack + sizeof stack,
                CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                    CLONE_CHILD_CLEARTID,
                NULL, NULL, NULL, &tid) > 0);
    while (__atomic_load_n(&tid, __ATOMIC_ACQUIRE))
        syscall(SYS_futex, &tid, FUTEX_WAIT, 1, NULL, NULL, 0);
}

/* The kernel's own call takes the sampler's signal away unseen. */
static void hidden_from_samples(void)
{
    unsigned long ignored[4] = {(unsigned long)SIG_IGN};
    CHECK(syscall(SYS_rt_sigaction, SIGURG, ignored, NULL, sizeof ignored[0]) == 0);
    work();
}

#ifdef WITH_MPI
static void finish_spawn(MPI_Comm children)
{
    MPI_Barrier(children);
    MPI_Comm_disconnect(&children);
}

static void mpi_spawned(void)
{
    MPI_Comm children;
    MPI_Comm_spawn(arguments[0], (char *[]){"two words", NULL}, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF,
                   &children, MPI_ERRCODES_IGNORE);
    finish_spawn(children);
}

static void mpi_spawned_several(void)
{
    MPI_Comm children;
    char *commands[] = {arguments[0], arguments[0]}, *words[] = {"two words", NULL};
    MPI_Comm_spawn_multiple(2, commands, (char **[]){words, words}, (int[]){1, 1},
                            (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, 0, MPI_COMM_SELF, &children,
                            MPI_ERRCODES_IGNORE);
    finish_spawn(children);
}
#endif

static void run(const char *name)
{
    static const struct scenario scenarios[] = {
#ifdef WITH_MPI
        SCENARIO(mpi_spawned),
        SCENARIO(mpi_spawned_several),
#endif
        SCENARIO(work),
        SCENARIO(nothing),
        SCENARIO(forked),
        SCENARIO(forked_then_executed),
        SCENARIO(through_a_shell),
        SCENARIO(posix_spawned),
        SCENARIO(without_environment),
        SCENARIO(paused_parent),
        SCENARIO(resumed_parent),
        SCENARIO(terminated),
        SCENARIO(before_exec),
        SCENARIO(exec_without_environment),
        SCENARIO(daemonised),
        SCENARIO(quick_end),
        SCENARIO(raw_end),
        SCENARIO(trivial_children),
        SCENARIO(iso_thread),
        SCENARIO(key_destructor),
        SCENARIO(main_thread_vanishes),
        SCENARIO(brief_workers),
        SCENARIO(short_threads),
        SCENARIO(timer_thread),
        SCENARIO(aio_thread),
        SCENARIO(cloned_thread),
        SCENARIO(hidden_from_samples)};
    sem_init(&done, 0, 0);
    RUN_SCENARIO(scenarios, name);
}

int main(int argc, char **argv)
{
    arguments = argv;
#ifdef WITH_MPI
    int size;
    MPI_Comm parent;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        CHECK(argc == 2 && strcmp(argv[1], "two words") == 0);
        elsewhere(WORK_S / 2);
        finish_spawn(parent);
    } else if (in_parent(0.05) > 0 && rank == size - 1) {
        run(argv[1]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#else
    if (strcmp(argv[1], "work") != 0)
        in_parent(0.05);
    run(argv[1]);
#endif
    return 0;
}
