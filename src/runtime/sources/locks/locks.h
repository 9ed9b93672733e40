/* Time that threads spend blocked, by call site and object, under --collect threading. */
#ifndef HPCPROF_RUNTIME_WAITS_H
#define HPCPROF_RUNTIME_WAITS_H

#include "src/runtime/base/modules.h"

struct part;
struct site;

// clang-format off
#define WAIT_FUNCTIONS(F) \
    F(pthread_mutex_lock) F(pthread_mutex_timedlock) F(pthread_spin_lock) \
    F(pthread_rwlock_rdlock) F(pthread_rwlock_wrlock) F(pthread_rwlock_timedrdlock) \
    F(pthread_rwlock_timedwrlock) F(pthread_cond_wait) F(pthread_cond_timedwait) \
    F(pthread_cond_clockwait) F(sem_wait) F(sem_timedwait) F(pthread_barrier_wait) \
    F(pthread_join) F(omp_set_lock) F(omp_set_nest_lock) F(omp_critical)
// clang-format on

#define AS_ENUMERATOR(name) WAIT_##name,
enum wait_function { WAIT_FUNCTIONS(AS_ENUMERATOR) WAIT_IDLE /* a sleep: no row of its own */ };

struct lock_waits {
    struct lock_waits *next;
    const struct site *site;
    const struct module *module; /* of an object that is a global variable */
    uintptr_t object;
    uint64_t calls, ticks;
};

struct waiting_thread {
    unsigned depth;
    bool is_counted, is_idle;
    struct lock_waits *open, *all;
    uint64_t since;
    struct index *by_key;
};

/* Around a call that blocks the calling thread; they nest, and only the outermost counts. `frame`
 * is the wrapper's frame address, or 0. Both keep errno. */
void wait_begin(enum wait_function function, const void *object, uintptr_t caller, uintptr_t frame);
void wait_end(void);

void waits_add_rows(const struct part *part, const struct lock_waits *all);

#endif
