/* The collected clock: it ticks with the cycle counter while the rank collects and stands still
 * while it is paused. Any interval on it has the pauses left out, whichever thread made them. */
#ifndef HPCPROF_RUNTIME_CLOCK_H
#define HPCPROF_RUNTIME_CLOCK_H

#include "src/runtime/base/sharing.h"

enum {
    CLOCK_STANDS = 1,      /* the rest of the word is the time; otherwise it is the offset */
    CLOCK_FROM_KERNEL = 2, /* the cycle counter is not steady here */
    CLOCK_FLAGS = 3,
};

/* No collected time is smaller, and no duration nearly as large. */
#define CLOCK_ORIGIN (UINT64_C(1) << 60)

/* The whole state in one word, so that one load reads it. */
extern uint64_t clock_word __attribute__((visibility("hidden")));

void clock_start(void);

/* Callers serialise this. */
void clock_set_standing(bool standing);

/* Ticks that never stand still. */
uint64_t clock_wall(void);

/* The time at which the clock stands, or else its offset from clock_wall(). */
HOT_INLINE uint64_t clock_value_of(uint64_t word)
{
    return word & ~(uint64_t)CLOCK_FLAGS;
}

/* Whether it stands, and at that time: one comparison for both. */
HOT_INLINE bool clock_stands_at(uint64_t word, uint64_t time)
{
    return (word | CLOCK_FROM_KERNEL) == (time | CLOCK_FLAGS);
}

/* The collected time that goes with a reading of clock_wall() and one of clock_word. */
static inline uint64_t clock_collected_at(uint64_t wall, uint64_t word)
{
    uint64_t value = clock_value_of(word);
    return word & CLOCK_STANDS ? value : wall - value;
}

/* Measures the tick's length again; the longer the run so far, the more exactly. */
void clock_calibrate(void);
uint64_t clock_from_ns(uint64_t ns);

extern uint64_t clock_ns_per_tick_q32 __attribute__((visibility("hidden"))); /* fixed point */

static inline uint64_t clock_to_ns(uint64_t ticks)
{
    return (uint64_t)(((unsigned __int128)ticks * PEEK(clock_ns_per_tick_q32)) >> 32);
}

/* What one reading costs, in ticks. */
uint64_t clock_read_cost(void);

HOT_INLINE uint64_t clock_cycles(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#else
    return read_clock_ns(CLOCK_MONOTONIC);
#endif
}

RARELY_CALLED uint64_t clock_now_carefully(void);

/* The collected time, given a load of clock_word. A thread that loses its core between that load
 * and the counter's could miss a whole pause, hence the second look. */
HOT_INLINE uint64_t clock_now_given(uint64_t word)
{
    if (LIKELY(!(word & CLOCK_FLAGS))) {
        uint64_t now = clock_cycles() - word;
        if (LIKELY(PEEK(clock_word) == word))
            return now;
    } else if (word & CLOCK_STANDS) {
        return clock_value_of(word);
    }
    return clock_now_carefully();
}

HOT_INLINE uint64_t clock_now(void)
{
    return clock_now_given(PEEK(clock_word));
}

HOT_INLINE bool clock_stands(void)
{
    return PEEK(clock_word) & CLOCK_STANDS;
}

/* The wall ticks of a collected time that was read just now. */
HOT_INLINE uint64_t clock_wall_at(uint64_t now)
{
    uint64_t word = PEEK(clock_word);
    return LIKELY(!(word & CLOCK_FLAGS)) ? now + word : clock_wall();
}

/* A sum of intervals as a duration: a pause that races with a reading can leave it just below 0. */
static inline uint64_t clock_sum_to_ns(uint64_t ticks)
{
    return (int64_t)ticks > 0 ? clock_to_ns(ticks) : 0;
}

#endif
