/* What a thread keeps about the MPI call that it is in, beyond its site and start. */
#ifndef HPCPROF_RUNTIME_CALL_STATE_H
#define HPCPROF_RUNTIME_CALL_STATE_H

#include "src/runtime/base/index.h"

struct interruption;
struct site;
struct site_link;

/* Whom a message is to or from: a world rank and a tag, or MPI's own negative constants. */
struct envelope {
    int peer, tag;
};

/* Working memory of a call that completes requests. A snapshot reads it, so it is never freed. */
struct call_room {
    void *memory;
    int capacity; /* in requests */
};

struct call_state {
    struct envelope envelope; /* of the last call that named a peer */
    uint8_t direction;        /* likewise; enum position_direction */
    struct call_room room;
    const struct site *polled_site;

    uintptr_t callback;          /* the user's function that MPI has called last */
    uintptr_t operation_frame;   /* of the call that is running a user's reduction, or 0 */
    struct index *inner_callers; /* where MPI calls itself, by the function that is open; or NULL */
    struct site_link *links, *spare_links;
    uint32_t links_made;
    uint64_t unloads; /* module_unloads when the sites were last checked */

    /* One for each place on a stack where a call has been left; see interruptions.h. They have an
     * arena of their own, since a signal handler may need one. */
    struct interruption *interruptions;
    struct index *interruptions_by_frame; /* or NULL */
    struct arena arena;
};

#endif
