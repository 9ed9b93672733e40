/* Programs without MPI whose CPU time goes to known functions. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "plant.h"
#include "tasks.h"
#include "work.h"

static char **arguments;

WORKER(sixty)
WORKER(thirty)
WORKER(ten)

static void split(void)
{
    double unit = strtod(arguments[2], NULL) / 10;
    speed = arguments[3] ? strtod(arguments[3], NULL) : 0;
    double times[] = {sixty(6 * unit), thirty(3 * unit), ten(unit)};
    truth("sixty", times[0]);
    truth("thirty", times[1]);
    truth("ten", times[2]);
    truth("speed", rounds_done / (times[0] + times[1] + times[2]));
}

static void kernel(void)
{
    enum { BYTES = 32 << 20 };
    static char buffer[BYTES];
    int file = open("/dev/urandom", O_RDONLY);
    double reading = 0, computing = 0;
    for (double end = now() + 1.5; now() < end;) {
        double start = cpu_now();
        CHECK(read(file, buffer, BYTES / 8) == BYTES / 8);
        reading += cpu_now() - start;
        computing += sixty(0.01);
    }
    truth("reading", reading);
    truth("computing", computing);
}

static void *work_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    truth("blocked", thirty(0.2));
    return NULL;
}

static void *work_briefly(void *unused)
{
    ten(0.0002);
    return NULL;
}

static void run_thread(void *(*body)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void blocked(void)
{
    run_thread(work_blocked);
    truth("sampled", sixty(0.2));
}

static void churn(void)
{
    for (long left = strtol(arguments[2], NULL, 10); left > 0; left--)
        run_thread(work_briefly);
}

/* The second library is likely to land where the first was. */
static void plugins(void)
{
    for (char **path = arguments + 2; *path; path += 2) {
        void *library = dlopen(path[0], RTLD_NOW);
        CHECK(library);
        double (*work)(double) = (double (*)(double))dlsym(library, path[1]);
        truth(path[1], work(0.15));
        dlclose(library);
    }
}

static void regions(void)
{
    begin("inside");
    truth("sixty", sixty(0.2));
    end();
    __itt_pause();
    thirty(0.2);
    __itt_resume();
    truth("ten", ten(0.1));
}

static inline __attribute__((always_inline)) void inlined(void)
{
    for (volatile long i = 0; i < 50000000; i++) /* the hot line */
        continue;
}

static __attribute__((noinline)) void outer(void)
{
    inlined();
}

static void lines(void)
{
    outer();
    truth("done", 1);
}

static __attribute__((noinline)) void touch_pages(size_t pages)
{
    char *memory = mmap(NULL, pages * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * 4096, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < pages; page++)
        ((volatile char *)memory)[page * 4096] = 1;
}

static void faults(void)
{
    touch_pages(20000);
    sixty(0.1);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(split),   SCENARIO(kernel),  SCENARIO(blocked), SCENARIO(churn),
        SCENARIO(plugins), SCENARIO(regions), SCENARIO(lines),   SCENARIO(faults)};
    arguments = argv;
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
