/* The C library's calls in which a thread waits, for another or for the time to pass. Only
 * libhpcprof-threading.so has this file, so that other collections add nothing to a mutex. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "src/runtime/base/next.h"
#include "src/runtime/core/outside_calls.h"

#define FOR_THREAD (OUTSIDE_IDLES | OUTSIDE_AWAITS_THREAD)

/* NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments */
/* The end of a wrapper's body. */
#define REPORT_AND_RETURN(name, traits, object, call)                          \
    static struct outside_function function = OUTSIDE_FUNCTION(#name, traits); \
    outside_call_begins(THIS_OUTSIDE_CALL(&function, object));                 \
    __auto_type outcome = call;                                                \
    outside_call_ends(0);                                                      \
    return outcome

/* A lock that is free costs only the try. */
#define LOCK(name, try, parameters, arguments)                             \
    EXPORTED int name parameters                                           \
    {                                                                      \
        int status = try(object);                                          \
        if (LIKELY(status != EBUSY))                                       \
            return status;                                                 \
        REPORT_AND_RETURN(name, FOR_THREAD, object, NEXT(name) arguments); \
    }

#define BLOCKING(name, object, parameters, arguments)                      \
    EXPORTED int name parameters                                           \
    {                                                                      \
        REPORT_AND_RETURN(name, FOR_THREAD, object, NEXT(name) arguments); \
    }

/* Without a version, older loaders find the condition variables of 2002. */
#define CONDITION(name, parameters, arguments)                             \
    EXPORTED int name parameters                                           \
    {                                                                      \
        static __typeof__(&(name)) next;                                   \
        if (!PEEK(next)) {                                                 \
            void *versioned = dlvsym(RTLD_NEXT, #name, "GLIBC_2.3.2");     \
            POKE(next, versioned ? versioned : dlsym(RTLD_NEXT, #name));   \
        }                                                                  \
        REPORT_AND_RETURN(name, FOR_THREAD, object, PEEK(next) arguments); \
    }

#define SLEEP(result, name, parameters, arguments)                       \
    EXPORTED result name parameters                                      \
    {                                                                    \
        REPORT_AND_RETURN(name, OUTSIDE_IDLES, 0, NEXT(name) arguments); \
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

BLOCKING(pthread_barrier_wait, object, (pthread_barrier_t *object), (object))
BLOCKING(pthread_join, NULL, (pthread_t thread, void **value), (thread, value))

SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
SLEEP(int, usleep, (useconds_t time), (time))
SLEEP(int, nanosleep, (deadline time, struct timespec *left), (time, left))
SLEEP(int, clock_nanosleep, (clockid_t clock, int flags, deadline time, struct timespec *left), (clock, flags, time, left))
SLEEP(int, poll, (struct pollfd *files, nfds_t count, int time), (files, count, time))
SLEEP(int, select, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *time), (count, in, out, odd, time))
SLEEP(int, epoll_wait, (int set, struct epoll_event *events, int count, int time), (set, events, count, time))
// clang-format on
