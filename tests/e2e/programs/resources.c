/* Programs that cancel their threads, or need all that their limits give. Each prints what it saw.
 */
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include "plant.h"
#include "tasks.h"
#include "work.h"

WORKER(before)
WORKER(after)

static int count;
static pthread_barrier_t all_started;

static pthread_t start(void *(*body)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
    return thread;
}

static void *refuse_cancellation(void *unused)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    count++;
    return NULL;
}

static void cancel_at_start(void)
{
    for (int i = 0; i < 300; i++) {
        pthread_t thread = start(refuse_cancellation);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
    printf("%d ran\n", count);
}

/* None of these is a cancellation point, and they fill a trace's buffer several times. */
static void *mark_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    for (count = 0; count < 40000; count++) {
        begin("step");
        end();
    }
    __itt_pause();
    __itt_resume();
    before(0.02);
    count++;
    pthread_testcancel();
    return NULL;
}

static void cancel_pending(void)
{
    void *result;
    pthread_join(start(mark_while_cancelled), &result);
    printf("%d steps, cancelled %d\n", count, result == PTHREAD_CANCELED);
    after(0.02);
}

static void *spin_until_cancelled(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(cert-pos47-c) */
    for (volatile int forever = 1; forever;)
        continue;
    return NULL;
}

static void cancel_anywhere(void)
{
    for (int i = 0; i < 200; i++) {
        pthread_t thread = start(spin_until_cancelled);
        nap(0.0003);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
    after(0.02);
}

static void *compute_and_wait(void *unused)
{
    pthread_barrier_wait(&all_started);
    before(0.004);
    pause();
    return NULL;
}

static void open_all(void)
{
    int opened = 0;
    while (open("/dev/null", O_RDONLY) >= 0)
        opened++;
    printf("%d files\n", opened);
}

static void all_descriptors(void)
{
    enum { THREADS = 64 };
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 1024}) == 0);
    pthread_barrier_init(&all_started, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        start(compute_and_wait);
    pthread_barrier_wait(&all_started);
    open_all();
    after(0.3);
}

static void all_descriptors_alone(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
    open_all();
    after(0.3);
}

static void *compute_briefly(void *unused)
{
    before(0.0005);
    return NULL;
}

static void lowest_descriptor(void)
{
    int highest = 0;
    for (double end_at = now() + 0.7; now() < end_at;) {
        pthread_t thread = start(compute_briefly);
        while (pthread_tryjoin_np(thread, NULL) != 0) {
            int file = open("/dev/null", O_RDONLY);
            highest = file > highest ? file : highest;
            close(file);
        }
    }
    DIR *listing = opendir("/proc/self/fd");
    while (listing && readdir(listing))
        count++;
    printf("always %d; %d are listed\n", highest, count);
    after(0.02);
}

static void close_all(void)
{
    before(0.1);
    for (int descriptor = 3; descriptor < 4096; descriptor++)
        close(descriptor);
    after(0.3);
}

static void enter_namespace(void)
{
    pthread_join(start(compute_briefly), NULL);
    nap(0.05);
    printf("unshare gave %d\n", unshare(CLONE_THREAD));
    after(0.02);
}

static pthread_barrier_t all_alive;

static void *await_the_others(void *unused)
{
    pthread_barrier_wait(&all_alive);
    return NULL;
}

/* Two mappings each are most of the 65,530 that the kernel usually allows. */
static void twenty_thousand_threads(void)
{
    enum { THREADS = 20000 };
    static pthread_t threads[THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    pthread_barrier_init(&all_alive, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], &small, await_the_others, NULL) == 0);
    await_the_others(NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *enter_one_region(void *unused)
{
    begin("brief");
    end();
    return NULL;
}

/* One after another, with room for far fewer of the profiler's tables than there are threads. */
static void brief_threads_in_little_space(void)
{
    enum { THREADS = 600, SPARE_BYTES = 48 << 20 };
    char pages[64] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    CHECK(file >= 0 && read(file, pages, sizeof pages - 1) > 0 && close(file) == 0);
    rlim_t most = strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + SPARE_BYTES;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){most, most}) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(start(enter_one_region), NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(cancel_at_start),
                                                SCENARIO(cancel_pending),
                                                SCENARIO(cancel_anywhere),
                                                SCENARIO(all_descriptors),
                                                SCENARIO(all_descriptors_alone),
                                                SCENARIO(lowest_descriptor),
                                                SCENARIO(close_all),
                                                SCENARIO(enter_namespace),
                                                SCENARIO(twenty_thousand_threads),
                                                SCENARIO(brief_threads_in_little_space)};
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
