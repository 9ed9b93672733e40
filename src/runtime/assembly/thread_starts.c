/* The C library's ways of starting a thread. Where we can, the thread attaches before it runs the
 * program's function; where we cannot, the keeper looks out for it. */
#include <aio.h>
#include <errno.h>
#include <mqueue.h>
#include <pthread.h>
#include <stdarg.h>
#include <threads.h>
#include <unistd.h>

#include "src/runtime/assembly/keeper.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/base/go.h"
#include "src/runtime/base/kernel.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/threads.h"
#include "src/runtime/sources/sampler/blocking.h"

struct thread_start {
    struct thread_start *next;
    union {
        void *(*posix)(void *);
        int (*iso)(void *);
    } function;
    void *argument;
    bool belongs_to_mpi, creator_is_blocked;
};

/* Not from malloc: a thread's first free makes the C library reserve 64 MB for it. */
static struct {
    struct lock lock;
    struct arena arena;
    struct thread_start *spare;
} pool;

static struct thread_start *pack(struct thread_start start)
{
    lock_take(&pool.lock);
    struct thread_start *packed = pool.spare;
    if (packed)
        pool.spare = packed->next;
    else
        packed = arena_take(&pool.arena, sizeof *packed);
    lock_release(&pool.lock);
    if (packed) {
        *packed = start;
        threads_count_in();
    }
    return packed;
}

static struct thread_start unpack(struct thread_start *packed)
{
    struct thread_start start = *packed;
    lock_take(&pool.lock);
    packed->next = pool.spare;
    pool.spare = packed;
    lock_release(&pool.lock);
    return start;
}

/* Go and the sanitizers start a thread with all signals blocked, and unblock them past the C
 * library. */
static kernel_mask mask_to_expect(const struct thread_start *start)
{
    if (go_owns((uintptr_t)start->function.posix))
        return 0;
    if (checkers.sanitizer)
        return start->creator_is_blocked ? ALL_SIGNALS : 0;
    return kernel_current_mask();
}

static struct thread_start begin(struct thread_start *packed)
{
    struct thread_start start = unpack(packed);
    thread_belongs_to_mpi = start.belongs_to_mpi;
    if (!start.belongs_to_mpi && threads_have_room())
        thread_attach_masked(mask_to_expect(&start));
    threads_count_out();
    return start;
}

static void *run_posix(void *packed)
{
    struct thread_start start = begin(packed);
    return start.function.posix(start.argument);
}

static int run_iso(void *packed)
{
    struct thread_start start = begin(packed);
    return start.function.iso(start.argument);
}

/* False if the process is not being profiled. */
static bool expect_thread(void)
{
    if (!thread_if_attached() && kernel_thread_id() == getpid())
        thread_attach();
    if (!owner_is_caller())
        return false;
    int saved_errno = errno;
    process_prove_real();
    threads_expect_several();
    errno = saved_errno;
    return true;
}

/* A thread that MPI starts for itself, or that such a thread starts, is not the user's. */
static struct thread_start *prepare(struct thread_start start)
{
    if (!expect_thread())
        return NULL;
    start.belongs_to_mpi = thread_belongs_to_mpi || thread_current->call_frame;
    start.creator_is_blocked = blocking_is_in_force();
    return pack(start);
}

/* The keeper comes second, since the program may be allowed only one more thread. */
static int finish(struct thread_start *packed, int status)
{
    if (status == 0) {
        keeper_start();
    } else {
        unpack(packed);
        threads_count_out();
    }
    return status;
}

EXPORTED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*function)(void *), void *argument)
{
    struct thread_start *packed =
        prepare((struct thread_start){.function.posix = function, .argument = argument});
    __typeof__(&pthread_create) next = NEXT(pthread_create);
    return packed ? finish(packed, next(handle, attributes, run_posix, packed))
                  : next(handle, attributes, function, argument);
}

EXPORTED int thrd_create(thrd_t *handle, thrd_start_t function, void *argument)
{
    struct thread_start *packed =
        prepare((struct thread_start){.function.iso = function, .argument = argument});
    __typeof__(&thrd_create) next = NEXT(thrd_create);
    return packed ? finish(packed, next(handle, run_iso, packed))
                  : next(handle, function, argument);
}

static void watch_for_strangers(void)
{
    if (expect_thread())
        keeper_start();
}

EXPORTED int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
    if (event && event->sigev_notify == SIGEV_THREAD)
        watch_for_strangers();
    return NEXT_ANYWHERE(timer_create)(clock, event, timer);
}

EXPORTED int clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    va_list rest;
    va_start(rest, argument);
    pid_t *parents_copy = va_arg(rest, pid_t *);
    void *thread_storage = va_arg(rest, void *);
    pid_t *childs_copy = va_arg(rest, pid_t *);
    va_end(rest);
    if (flags & CLONE_THREAD)
        watch_for_strangers();
    return NEXT(clone)(function, stack, flags, argument, parents_copy, thread_storage, childs_copy);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments */
#define STARTS_HELPER(name, parameters, arguments) \
    EXPORTED int name parameters                   \
    {                                              \
        watch_for_strangers();                     \
        return NEXT_ANYWHERE(name) arguments;      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

// clang-format off
STARTS_HELPER(aio_read, (struct aiocb *request), (request))
STARTS_HELPER(aio_write, (struct aiocb *request), (request))
STARTS_HELPER(aio_read64, (struct aiocb64 *request), (request))
STARTS_HELPER(aio_write64, (struct aiocb64 *request), (request))
STARTS_HELPER(mq_notify, (mqd_t queue, const struct sigevent *event), (queue, event))
// clang-format on
