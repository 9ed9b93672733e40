/* How threads share memory here. Tables have one writer, never move, and are read by the snapshot
 * while they grow: an entry is filled in first and published afterwards. */
#ifndef HPCPROF_RUNTIME_SHARING_H
#define HPCPROF_RUNTIME_SHARING_H

#include <sched.h>

#include "src/common/base.h"

#define PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

/* Plain loads and stores, for words that another thread may read meanwhile. */
#define PEEK(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define POKE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

/* Adds to a word that only this thread writes. The plain form is one instruction, not three. */
#ifdef __SANITIZE_THREAD__
#define BUMP(place, amount) POKE(place, (place) + (amount))
#else
#define BUMP(place, amount) ((void)((place) += (amount)))
#endif

#define ATOMIC_ADD(place, amount) __atomic_fetch_add(&(place), amount, __ATOMIC_RELAXED)

/* Lists grow at the head, so they run from the newest entry to the oldest. */
#define LIST_PUSH(head, entry) ((entry)->next = (head), PUBLISH(head, entry))
/* NOLINTBEGIN(bugprone-macro-parentheses): `entry` is being declared */
#define FOR_LIST(entry, head) \
    for (__typeof__(*(head)) *entry = ACQUIRE(head); entry; entry = entry->next)
/* NOLINTEND(bugprone-macro-parentheses) */

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Not a pthread mutex: the program's mutexes may be measured, ours must not be. A lock holds the
 * generation of the process that took it, so in a forked child all of the parent's are free.
 * docs/architecture.md gives the order in which locks are taken. */
struct lock {
    unsigned generation;
};

extern unsigned lock_generation __attribute__((visibility("hidden")));

/* By the calling thread, counting one that it is trying for. While there are any, its signal
 * handler must not wait for a lock. */
extern THREAD_LOCAL unsigned locks_held __attribute__((visibility("hidden")));

void locks_free_all_in_child(void);

static inline bool lock_try(struct lock *lock)
{
    locks_held++;
    bool is_taken = __atomic_exchange_n(&lock->generation, lock_generation, __ATOMIC_ACQ_REL) !=
                    lock_generation;
    if (!is_taken)
        locks_held--;
    return is_taken;
}

static inline void lock_take(struct lock *lock)
{
    while (!lock_try(lock))
        sched_yield();
}

/* For code that a signal handler can reach, where the holder may be the interrupted thread. */
static inline bool lock_take_within(struct lock *lock, uint64_t ns)
{
    uint64_t deadline = read_clock_ns(CLOCK_MONOTONIC) + ns;
    while (!lock_try(lock)) {
        if (read_clock_ns(CLOCK_MONOTONIC) > deadline)
            return false;
        sched_yield();
    }
    return true;
}

static inline void lock_release(struct lock *lock)
{
    PUBLISH(lock->generation, 0);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    locks_held--;
}

#endif
