#include "src/runtime/base/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "src/common/files.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/base/kernel.h"

/* The same on all processors, and newer than some C libraries' headers. */
enum { CALL_PIDFD_OPEN = 434, CALL_CLOSE_RANGE = 436, CALL_PIDFD_GETFD = 438, UNSHARE_FIRST = 2 };

THREAD_LOCAL bool descriptors_are_for_papi;

static THREAD_LOCAL bool is_private;

/* The threads that descriptors_run_apart() starts. */
static struct {
    bool cannot_leave; /* a table of their own was refused once */
    uint64_t cpu_ns;
} errands;

void descriptors_leave_program(void)
{
    is_private =
        !checkers_are_present() && kernel_call(CALL_CLOSE_RANGE, 0, UINT_MAX, UNSHARE_FIRST) == 0;
    if (!is_private)
        POKE(errands.cannot_leave, true);
}

bool descriptors_are_private(void)
{
    return is_private;
}

int descriptors_borrow_standard_error(void)
{
    long process = kernel_call(CALL_PIDFD_OPEN, getpid(), 0, 0);
    if (process < 0)
        return -1;
    long copy = kernel_call(CALL_PIDFD_GETFD, process, STDERR_FILENO, 0);
    file_close((int)process);
    return (int)LARGER(copy, -1);
}

enum { STANDARD_SIGNALS = 32 };

struct errand {
    void (*function)(void *);
    void *argument;
    unsigned signals_held;
    siginfo_t signals[STANDARD_SIGNALS];
};

static THREAD_LOCAL struct errand *errand_under_way;

bool descriptors_hold_signal(const siginfo_t *info)
{
    struct errand *errand = errand_under_way;
    if (errand)
        errand->signals[ATOMIC_ADD(errand->signals_held, 1) % STANDARD_SIGNALS] = *info;
    return errand;
}

static int run_errand(void *argument)
{
    const struct errand *errand = argument;
    kernel_set_mask(ALL_SIGNALS);
    descriptors_leave_program();
    errand->function(errand->argument);
    is_private = false;
    ATOMIC_ADD(errands.cpu_ns, read_clock_ns(CLOCK_THREAD_CPUTIME_ID));
    return 0;
}

uint64_t descriptors_cpu_ns(void)
{
    return PEEK(errands.cpu_ns);
}

void descriptors_reset_cpu_ns(void)
{
    POKE(errands.cpu_ns, 0);
}

/* The C library's other name for clone, which nobody wraps. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

void descriptors_run_apart(void (*function)(void *), void *argument)
{
    enum {
        SLEEPING_CALLERS_TWIN = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                                CLONE_SYSVSEM | CLONE_VFORK | CLONE_UNTRACED
    };
    bool is_possible = !is_private && !PEEK(errands.cannot_leave) && !checkers_are_present();
    struct own_stack *stack = is_possible ? own_stack_take() : NULL;
    bool has_run = false;
    if (stack) {
        struct errand errand = {function, argument};
        kernel_mask mask = kernel_change_mask(SIG_BLOCK, PEEK(aside_mask));
        errand_under_way = &errand;
        has_run =
            __clone(run_errand, stack->base + OWN_STACK_BYTES, SLEEPING_CALLERS_TWIN, &errand) > 0;
        PUBLISH(errand_under_way, NULL);
        for (unsigned i = 0; i < PEEK(errand.signals_held); i++)
            kernel_send_to_self(errand.signals[i].si_signo, &errand.signals[i]);
        own_stack_return(stack);
        kernel_set_mask(mask);
    }
    if (!has_run)
        function(argument);
}

bool descriptors_have_room(void)
{
    int descriptor = file_open("/", O_PATH);
    return descriptor >= 0 ? file_close(descriptor) : errno != EMFILE;
}

/* Numbers past the soft limit cost the program nothing, so that limit is lifted for a moment. */
static int copy_past_limit(int descriptor, struct rlimit limit)
{
    enum { LARGEST_CHEAP_TABLE = 1 << 14 };
    if (limit.rlim_cur >= SMALLER(limit.rlim_max, LARGEST_CHEAP_TABLE) ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) != 0)
        return -1;
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, (int)limit.rlim_cur);
    setrlimit(RLIMIT_NOFILE, &limit);
    return copy;
}

static int copy_within_share(int descriptor, struct rlimit limit)
{
    enum { USUAL_START = 512, SHARE_OF_LIMIT = 64 };
    rlim_t start = SMALLER(limit.rlim_cur / 2, USUAL_START);
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, (int)start);
    if (copy < 0 || (rlim_t)copy < start + limit.rlim_cur / SHARE_OF_LIMIT)
        return copy;
    file_close(copy);
    return -1;
}

int descriptors_move_aside(int descriptor)
{
    static struct lock lock;
    struct rlimit limit = {0, 0};
    lock_take(&lock);
    getrlimit(RLIMIT_NOFILE, &limit);
    int moved = copy_past_limit(descriptor, limit);
    if (moved < 0)
        moved = copy_within_share(descriptor, limit);
    lock_release(&lock);
    file_close(descriptor);
    return moved;
}
