/* The blocking calls of the C library. Only libhpcprof-threading.so has this file,
 * so that other collections add nothing to a mutex. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "src/runtime/base/next.h"
#include "src/runtime/sources/locks/locks.h"

#define WAITING(function, object, call)                                                      \
    __extension__({                                                                          \
        wait_begin(function, (const void *)(object), (uintptr_t)__builtin_return_address(0), \
                   (uintptr_t)__builtin_dwarf_cfa());                                        \
        __auto_type outcome = call;                                                          \
        wait_end();                                                                          \
        outcome;                                                                             \
    })

/* NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments */
/* A lock that is free costs only the try. */
#define LOCK(name, try, parameters, arguments)                                               \
    EXPORTED int name parameters                                                             \
    {                                                                                        \
        int status = try(object);                                                            \
        return LIKELY(status != EBUSY) ? status                                              \
                                       : WAITING(WAIT_##name, object, NEXT(name) arguments); \
    }

#define BLOCKING(result, name, function, object, parameters, arguments) \
    EXPORTED result name parameters                                     \
    {                                                                   \
        return WAITING(function, object, NEXT(name) arguments);         \
    }

/* Without a version, older loaders find the condition variables of 2002. */
#define CONDITION(name, parameters, arguments)                           \
    EXPORTED int name parameters                                         \
    {                                                                    \
        static __typeof__(&(name)) next;                                 \
        if (!PEEK(next)) {                                               \
            void *versioned = dlvsym(RTLD_NEXT, #name, "GLIBC_2.3.2");   \
            POKE(next, versioned ? versioned : dlsym(RTLD_NEXT, #name)); \
        }                                                                \
        return WAITING(WAIT_##name, object, PEEK(next) arguments);       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static int try_semaphore(sem_t *semaphore)
{
    int saved_errno = errno, status = sem_trywait(semaphore);
    errno = saved_errno;
    return status == 0 ? 0 : EBUSY;
}

typedef const struct timespec *deadline;

// clang-format off
LOCK(pthread_mutex_lock, pthread_mutex_trylock, (pthread_mutex_t *object), (object))
LOCK(pthread_mutex_timedlock, pthread_mutex_trylock, (pthread_mutex_t *object, deadline until), (object, until))
LOCK(pthread_spin_lock, pthread_spin_trylock, (pthread_spinlock_t *object), (object))
LOCK(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, (pthread_rwlock_t *object), (object))
LOCK(pthread_rwlock_wrlock, pthread_rwlock_trywrlock, (pthread_rwlock_t *object), (object))
LOCK(pthread_rwlock_timedrdlock, pthread_rwlock_tryrdlock, (pthread_rwlock_t *object, deadline until), (object, until))
LOCK(pthread_rwlock_timedwrlock, pthread_rwlock_trywrlock, (pthread_rwlock_t *object, deadline until), (object, until))
LOCK(sem_wait, try_semaphore, (sem_t *object), (object))
LOCK(sem_timedwait, try_semaphore, (sem_t *object, deadline until), (object, until))

CONDITION(pthread_cond_wait, (pthread_cond_t *object, pthread_mutex_t *mutex), (object, mutex))
CONDITION(pthread_cond_timedwait, (pthread_cond_t *object, pthread_mutex_t *mutex, deadline until), (object, mutex, until))
CONDITION(pthread_cond_clockwait, (pthread_cond_t *object, pthread_mutex_t *mutex, clockid_t clock, deadline until), (object, mutex, clock, until))
BLOCKING(int, pthread_barrier_wait, WAIT_pthread_barrier_wait, object, (pthread_barrier_t *object), (object))
BLOCKING(int, pthread_join, WAIT_pthread_join, NULL, (pthread_t thread, void **value), (thread, value))

BLOCKING(unsigned, sleep, WAIT_IDLE, NULL, (unsigned seconds), (seconds))
BLOCKING(int, usleep, WAIT_IDLE, NULL, (useconds_t time), (time))
BLOCKING(int, nanosleep, WAIT_IDLE, NULL, (deadline time, struct timespec *left), (time, left))
BLOCKING(int, clock_nanosleep, WAIT_IDLE, NULL, (clockid_t clock, int flags, deadline time, struct timespec *left), (clock, flags, time, left))
BLOCKING(int, poll, WAIT_IDLE, NULL, (struct pollfd *files, nfds_t count, int time), (files, count, time))
BLOCKING(int, select, WAIT_IDLE, NULL, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *time), (count, in, out, odd, time))
BLOCKING(int, epoll_wait, WAIT_IDLE, NULL, (int set, struct epoll_event *events, int count, int time), (set, events, count, time))
// clang-format on
