/* Waits to enter a critical or atomic section, whose lock the runtime lets nobody try.
 *
 * A section that one thread has had to itself for a while is entered without a look at the clock.
 * Any other thread signs the section before it asks, and again once it is in, which ends that. */
#ifndef HPCPROF_RUNTIME_TURNS_H
#define HPCPROF_RUNTIME_TURNS_H

#include "src/runtime/core/activity.h"
#include "src/runtime/core/outside_calls.h"
#include "src/runtime/sources/openmp/openmp.h"

enum { SECTION_SLOT_BITS = 6, ENTRIES_UNTIL_UNSHARED = 16 };

/* Sections that share a slot are merely timed more often. */
struct section_slot {
    _Alignas(64) const struct thread *user;
    uint64_t entries; /* by that thread, with no other in between */
};

extern struct section_slot section_slots[1 << SECTION_SLOT_BITS]
    __attribute__((visibility("hidden")));

/* Under these names their waits are reported as calls outside MPI. */
extern struct outside_function turns_lock, turns_nest_lock, turns_critical;

HOT_INLINE struct section_slot *section_slot(uintptr_t section)
{
    return &section_slots[hash_to_bits(section, SECTION_SLOT_BITS)];
}

HOT_INLINE bool section_is_unshared(const struct thread *thread, uintptr_t section)
{
    const struct section_slot *slot = section_slot(section);
    return !openmp_of(thread)->working_since ||
           (PEEK(slot->user) == thread && PEEK(slot->entries) >= ENTRIES_UNTIL_UNSHARED);
}

void section_sign(const struct thread *thread, uintptr_t section);

/* Returns whether the wait is being timed; if so, section_entered ends it. */
HOT_INLINE bool section_awaited(struct thread *thread, uintptr_t section)
{
    if (section_is_unshared(thread, section))
        return false;
    section_sign(thread, section);
    return openmp_turn_awaited(thread);
}

void section_entered(struct thread *thread, uintptr_t section);

#endif
