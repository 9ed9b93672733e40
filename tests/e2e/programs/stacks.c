/* Programs that are particular about their stacks and signal handlers. Each prints what it saw. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

#include "plant.h"
#include "work.h"

enum { GUARD_BYTES = 65536, PAINT = 0xaa };

static char **arguments;
static stack_t own;

WORKER(compute)

static size_t size_argument(void)
{
    return strtoul(arguments[2], NULL, 10);
}

static char *guarded_memory(size_t size)
{
    char *memory = mmap(NULL, GUARD_BYTES + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory + GUARD_BYTES, size, PROT_READ | PROT_WRITE) == 0);
    return memset(memory + GUARD_BYTES, PAINT, size);
}

static void use_own_stack(size_t size)
{
    own = (stack_t){.ss_sp = guarded_memory(size), .ss_size = size};
    printf("sigaltstack gave %d\n", sigaltstack(&own, NULL));
    fflush(stdout);
}

static void handle(int number, void (*handler)(int), int flags)
{
    CHECK(sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL) ==
          0);
}

static void run_thread(void *(*body)(void *), size_t stack_bytes)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
    CHECK(pthread_create(&thread, &attributes, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void leave_at_once(int number)
{
    _exit(42);
}

static void exit_in_handler(void)
{
    use_own_stack(size_argument());
    handle(SIGTERM, leave_at_once, SA_ONSTACK);
    compute(0.05);
    raise(SIGTERM);
}

static void *compute_and_exit(void *unused)
{
    compute(0.05);
    exit(42);
}

static void exit_in_small_thread(void)
{
    run_thread(compute_and_exit, PTHREAD_STACK_MIN);
}

static void fill_a_megabyte(int number)
{
    volatile char buffer[1 << 20];
    for (size_t i = sizeof buffer; i-- > 0;)
        buffer[i] = 1;
    compute(0.05 * buffer[0]); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void *raise_twice(void *unused)
{
    raise(SIGUSR1);
    raise(SIGRTMIN);
    return NULL;
}

static void large_handlers(void)
{
    handle(SIGUSR1, fill_a_megabyte, SA_ONSTACK);
    handle(SIGRTMIN, fill_a_megabyte, SA_ONSTACK);
    raise_twice(NULL);
    run_thread(raise_twice, 4 << 20);
    handle(SIGURG, fill_a_megabyte, 0);
    raise(SIGURG);
}

static void untouched_stack(void)
{
    use_own_stack(size_argument());
    compute(0.1);
    size_t painted = 0;
    while (painted < own.ss_size && ((unsigned char *)own.ss_sp)[painted] == PAINT)
        painted++;
    printf("%zu bytes were used\n", own.ss_size - painted);
}

static void describe_stack(int number)
{
    stack_t now;
    sigaltstack(NULL, &now);
    compute(0.02);
    printf("flags %d, the program's %d, on it %d, changing it gives %d\n", now.ss_flags,
           now.ss_sp == own.ss_sp, (size_t)((char *)&now - (char *)own.ss_sp) < own.ss_size,
           own.ss_sp ? sigaltstack(&own, NULL) : 0);
}

static void seen_from_handlers(void)
{
    handle(SIGUSR1, describe_stack, SA_ONSTACK);
    handle(SIGUSR2, describe_stack, 0);
    raise(SIGUSR1);
    use_own_stack(65536);
    raise(SIGUSR1);
    raise(SIGUSR2);
}

static sigjmp_buf way_out;

static void jump_out(int number)
{
    siglongjmp(way_out, 1);
}

static __attribute__((noinline)) long descend(volatile long depth)
{
    return depth < 0 ? 0 : descend(depth + 1) + depth;
}

/* The signal stack lies above the thread's, so a fortified longjmp must ask about it. */
static void *overflow_and_recover(void *unused)
{
    CHECK(sigaltstack(&own, NULL) == 0);
    for (volatile int round = 0; round < 200; round++)
        if (!sigsetjmp(way_out, 1))
            descend(0);
    puts("recovered");
    return NULL;
}

static void overflows(void)
{
    char high[65536];
    own = (stack_t){.ss_sp = high, .ss_size = sizeof high};
    handle(SIGSEGV, jump_out, SA_ONSTACK);
    run_thread(overflow_and_recover, 256 << 10);
    own.ss_sp = NULL;
}

static void overflow_without_a_stack(void)
{
    handle(SIGSEGV, leave_at_once, SA_ONSTACK);
    descend(0);
}

static void compute_on_fibre(void)
{
    compute(0.1);
}

static void small_fibre(void)
{
    ucontext_t back, fibre;
    use_own_stack(2048);
    compute(0.001); /* binds its symbols while there is room */
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = guarded_memory(1024), .ss_size = 1024};
    fibre.uc_link = &back;
    makecontext(&fibre, compute_on_fibre, 0);
    swapcontext(&back, &fibre);
}

static pthread_t main_thread;
static volatile int strays;

static void jump_out_on_main_thread(int number)
{
    if (pthread_equal(pthread_self(), main_thread))
        siglongjmp(way_out, 1);
    strays++;
    pthread_kill(main_thread, number);
}

static void *sleep_for_ever(void *unused)
{
    while (pause() < 0)
        continue;
    return NULL;
}

/* The kernel gives a process's signal to the main thread unless that blocks it, as it would while
 * it is in another handler, or is off its core with another signal pending. */
static void time_outs(void)
{
    pthread_t sleeper;
    main_thread = pthread_self();
    CHECK(pthread_create(&sleeper, NULL, sleep_for_ever, NULL) == 0);
    usleep(50000); /* until it sleeps */
    handle(SIGALRM, jump_out_on_main_thread, 0);
    for (volatile int round = 0; round < 2000; round++)
        if (!sigsetjmp(way_out, 1)) {
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, NULL);
            for (;;)
                continue;
        }
    CHECK(strays < 5);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(exit_in_handler), SCENARIO(exit_in_small_thread),     SCENARIO(large_handlers),
        SCENARIO(untouched_stack), SCENARIO(seen_from_handlers),       SCENARIO(overflows),
        SCENARIO(small_fibre),     SCENARIO(overflow_without_a_stack), SCENARIO(time_outs)};
    arguments = argv;
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
