/* The C library's calls that wait for another thread. Only libhpcprof-threading.so has this file,
 * so that other collections add nothing to a mutex. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#include "src/runtime/base/next.h"
#include "src/runtime/core/activity.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments */
/* A lock that is free costs only the try. */
#define LOCK(name, try, parameters, arguments)                                      \
    EXPORTED int name parameters                                                    \
    {                                                                               \
        static struct blocking_function function = BLOCKING_FUNCTION(#name, false); \
        int status = try(object);                                                   \
        if (LIKELY(status != EBUSY))                                                \
            return status;                                                          \
        return WHILE_BLOCKED(&function, object, NEXT(name) arguments);              \
    }

#define BLOCKING(name, object, parameters, arguments)                               \
    EXPORTED int name parameters                                                    \
    {                                                                               \
        static struct blocking_function function = BLOCKING_FUNCTION(#name, false); \
        return WHILE_BLOCKED(&function, object, NEXT(name) arguments);              \
    }

/* Without a version, older loaders find the condition variables of 2002. */
#define CONDITION(name, parameters, arguments)                                      \
    EXPORTED int name parameters                                                    \
    {                                                                               \
        static struct blocking_function function = BLOCKING_FUNCTION(#name, false); \
        static __typeof__(&(name)) next;                                            \
        if (!PEEK(next)) {                                                          \
            void *versioned = dlvsym(RTLD_NEXT, #name, "GLIBC_2.3.2");              \
            POKE(next, versioned ? versioned : dlsym(RTLD_NEXT, #name));            \
        }                                                                           \
        return WHILE_BLOCKED(&function, object, PEEK(next) arguments);              \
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
// clang-format on
