/* Calls outside MPI, their time and their bytes, by region, site, function and object. A source
 * keeps one in its state for each thread, and passes on the calls that are its own. It obeys pauses
 * and region filters, and counts a call that is still open as far as it has got. */
#ifndef HPCPROF_RUNTIME_OBJECT_TABLE_H
#define HPCPROF_RUNTIME_OBJECT_TABLE_H

#include "src/runtime/core/outside_calls.h"
#include "src/runtime/core/thread_part.h"

struct object_totals {
    uint64_t calls, ticks, bytes;
};

struct object_entry {
    struct object_entry *next;
    const struct site *site;
    const struct module *module; /* of an object that is a global variable */
    uintptr_t object;            /* its offset in that module, or else as the call gave it */
    struct object_totals closed;
};

/* It starts zeroed. */
struct object_table {
    struct object_entry *entries;
    struct index *by_key;
    struct object_entry *open; /* NULL unless the thread is in a call that will be counted */
    uint64_t open_since;
};

/* These two are for the thread itself. Closing does nothing if no call is open, and drops one
 * that took no more than `ignored_up_to_ns`, unless that is 0. */
void object_table_open(struct object_table *table, struct thread *thread,
                       const struct outside_call *call);
void object_table_close(struct object_table *table, uint64_t bytes, uint64_t ignored_up_to_ns);

/* An entry's totals now. False if it should get no row in this part. */
bool object_table_read(const struct object_table *table, const struct object_entry *entry,
                       const struct thread_part *part, struct object_totals *totals);

#endif
