/* Planted event counts: software-defined ones, page faults and CPU time. */
#include <pthread.h>
#include <sys/mman.h>

#include "plant.h"
#include "tasks.h"

static __thread long long widgets;

#ifdef WITH_SDE
#include <sde_lib.h>

static long long read_widgets(void *unused)
{
    return widgets;
}
#endif

static void *make_widgets(void *unused)
{
    begin("worker");
    widgets += 500;
    end();
    return NULL;
}

static void planted(void)
{
#ifdef WITH_SDE
    papi_sde_register_counter_cb(papi_sde_init("plant"), "widgets", PAPI_SDE_RO | PAPI_SDE_DELTA,
                                 PAPI_SDE_long_long, read_widgets, NULL);
#endif
    widgets += 1;
    begin("outer");
    widgets += 20;
    for (int i = 0; i < 1000; i++) {
        begin("inner");
        widgets += i % 7 == 0 ? 7 : 0;
        end();
    }
    __itt_pause();
    widgets += 1000000;
    make_widgets(NULL);
    __itt_resume();
    widgets += 300;
    end();
    pthread_t thread;
    pthread_create(&thread, NULL, make_widgets, NULL);
    pthread_join(thread, NULL);
}

static void touch(size_t pages)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
    munmap(memory, pages * page);
}

static void compute(const char *name, double seconds)
{
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    spin(seconds);
    truth(name, seconds_on(CLOCK_THREAD_CPUTIME_ID) - start);
}

static void from_the_system(void)
{
    begin("faults");
    touch(3000);
    __itt_pause();
    touch(5000);
    __itt_resume();
    end();
    begin("busy");
    compute("busy", 0.1);
    end();
    begin("asleep");
    for (int i = 0; i < 50; i++)
        nap(0.002);
    end();
    for (int i = 0; i < 20000; i++) {
        begin("short");
        touch(2);
        end();
    }
}

/* Exactly 2 instructions a turn. */
static void known_instructions(void)
{
    long turns = 100000000;
    begin("kernel");
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns));
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns));
#endif
    end();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(planted), SCENARIO(from_the_system),
                                                SCENARIO(known_instructions)};
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
