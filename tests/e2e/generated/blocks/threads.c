/* The C library's ways to make a thread. */
#include "support.h"

#include <aio.h>
#include <limits.h>
#include <stdatomic.h>
#include <threads.h>
#include <time.h>

#define SPARE_STACK_BYTES 2048
#define MOST_BUSY_THREADS 4
#define BUSY_ROUNDS 6

struct errand {
    body_fn body;
    enum thread kind;
    pthread_key_t key;
    sem_t done;
    pid_t thread;
};

static void run_and_report(void *argument)
{
    struct errand *errand = argument;
    change_mask(SIG_BLOCK, PROCESS_SIGNAL);
    errand->body();
    errand->thread = gettid();
    sem_post(&errand->done);
}

/* Joins a thread that cannot be joined. */
static void await_end(struct errand *errand)
{
    await(&errand->done);
    while (tgkill(getpid(), errand->thread, 0) == 0)
        usleep(200);
}

static void run_at_end_of_stack(body_fn body)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &lowest, &size) == 0);
    pthread_attr_destroy(&attributes);
    volatile char filling[(char *)&size - (char *)lowest - SPARE_STACK_BYTES];
    filling[0] = 1;
    body();
    CHECK(filling[0] == 1);
}

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    if (errand->kind == KEY_DESTRUCTOR)
        pthread_setspecific(errand->key, errand);
    else if (errand->kind == NEARLY_FULL)
        run_at_end_of_stack(errand->body);
    else
        run_and_report(errand);
    if (errand->kind == EXITING)
        pthread_exit(errand);
    return errand;
}

static int run_c11_errand(void *errand)
{
    run_and_report(errand);
    return -7;
}

static void run_in_c11_thread(struct errand *errand)
{
    thrd_t thread;
    int result;
    CHECK(thrd_create(&thread, run_c11_errand, errand) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success);
    say("C11 thread returned", result);
}

static void run_in_posix_thread(struct errand *errand)
{
    pthread_t thread;
    pthread_attr_t attributes;
    enum thread kind = errand->kind;
    char *stack = kind == OWN_STACK ? map_stack(ROOMY_BYTES) : NULL;
    pthread_attr_init(&attributes);
    if (stack)
        CHECK(pthread_attr_setstack(&attributes, stack, ROOMY_BYTES) == 0);
    if (kind == SMALL || kind == NEARLY_FULL)
        CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    if (kind == DETACHED)
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    CHECK(pthread_create(&thread, &attributes, run_errand, errand) == 0);
    pthread_attr_destroy(&attributes);
    if (kind == DETACHED)
        await_end(errand);
    else
        say("thread returned its argument", join_thread(thread) == errand);
    if (stack)
        unmap_stack(stack, ROOMY_BYTES);
}

void in_thread(enum thread kind, body_fn body)
{
    struct errand errand = {.body = body, .kind = kind};
    sem_init(&errand.done, 0, 0);
    CHECK(pthread_key_create(&errand.key, run_and_report) == 0);
    if (kind == C11)
        run_in_c11_thread(&errand);
    else
        run_in_posix_thread(&errand);
    pthread_key_delete(errand.key);
}

static void notified(union sigval value)
{
    run_and_report(value.sival_ptr);
}

static struct sigevent notification_of(struct errand *errand)
{
    sem_init(&errand->done, 0, 0);
    return (struct sigevent){.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = notified,
                             .sigev_value.sival_ptr = errand};
}

void in_timer_thread(body_fn body)
{
    struct errand errand = {.body = body};
    struct sigevent event = notification_of(&errand);
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL) == 0);
    await_end(&errand);
    CHECK(timer_delete(timer) == 0);
}

void in_aio_thread(body_fn body)
{
    static char text[] = "written asynchronously\n";
    struct errand errand = {.body = body};
    struct aiocb request = {.aio_fildes = STDOUT_FILENO,
                            .aio_buf = text,
                            .aio_nbytes = sizeof text - 1,
                            .aio_sigevent = notification_of(&errand)};
    CHECK(aio_write(&request) == 0);
    await_end(&errand);
    CHECK(aio_error(&request) == 0);
    say("aio wrote", aio_return(&request));
}

static void *keep_busy(void *stop)
{
    for (int round = 0; round < BUSY_ROUNDS && !atomic_load((atomic_bool *)stop); round++) {
        tasks(TRACE_BUFFER_EVENTS / 4);
        work(1);
    }
    return NULL;
}

/* They print nothing, so they may run at the same time as the body. */
void beside_busy_threads(int count, body_fn body)
{
    pthread_t threads[MOST_BUSY_THREADS];
    atomic_bool stop = false;
    CHECK(count <= MOST_BUSY_THREADS);
    for (int i = 0; i < count; i++)
        threads[i] = start_thread(keep_busy, &stop);
    body();
    atomic_store(&stop, true);
    for (int i = 0; i < count; i++)
        join_thread(threads[i]);
}

static pthread_t main_thread;
static body_fn last_body;

static void *outlive_main(void *unused)
{
    join_thread(main_thread);
    last_body();
    say("the last thread returns", 0);
    return unused;
}

void after_main_thread(body_fn body)
{
    main_thread = pthread_self();
    last_body = body;
    start_thread(outlive_main, NULL);
    pthread_exit(NULL);
}
