/* A bounded selection of single collective calls. Whether one is kept follows from its number on
 * its communicator, so all ranks keep the same ones without a word between them; each also keeps
 * its longest calls, and those that came after its longest stretches of work. */
#ifndef HPCPROF_RUNTIME_INSTANCES_H
#define HPCPROF_RUNTIME_INSTANCES_H

#include "src/format/record.h"
#include "src/runtime/base/sharing.h"

struct site;
struct snapshot;

struct instance {
    const struct site *site;
    uint64_t number;  /* the communicator's id plus the call's count on it */
    uint32_t members; /* of the communicator */
    uint32_t flags;   /* enum instance_row_flag */
    uint64_t blocked_ticks;
    uint64_t span_ticks; /* from this rank's arrival to the end; more than blocked if nonblocking */
    uint64_t work_ticks; /* outside MPI since the communicator's last collective */
    uint64_t ended_at;   /* wall ticks */
};

/* An instance is wanted if it passes any of these bars, which rise as the tables fill. */
extern struct instance_bars {
    uint64_t hash_at_most, blocked_above, work_above;
} instance_bars __attribute__((visibility("hidden")));

/* Multiples of the golden ratio spread evenly, whatever period the program's loops have. */
HOT_INLINE bool instance_is_sampled(uint64_t number)
{
    return number * GOLDEN_MULTIPLIER <= PEEK(instance_bars.hash_at_most);
}

/* The work may be a little below 0, where another thread has used the communicator. */
HOT_INLINE bool instance_is_wanted(uint64_t number, uint64_t blocked_ticks, uint64_t work_ticks)
{
    return instance_is_sampled(number) || blocked_ticks > PEEK(instance_bars.blocked_above) ||
           (int64_t)work_ticks > (int64_t)PEEK(instance_bars.work_above);
}

void instances_add(struct instance instance);

/* The source's hooks. */
void instances_start(void);
void instances_forget_in_child(void);
void instances_add_rows(struct snapshot *snapshot);

#endif
