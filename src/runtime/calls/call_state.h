/* What a thread keeps about the MPI call that it is in, beyond its site and start. */
#ifndef HPCPROF_RUNTIME_CALL_STATE_H
#define HPCPROF_RUNTIME_CALL_STATE_H

#include "src/common/base.h"

struct index;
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

/* A call that the thread has left without its returning. See interruptions.h. */
struct interruption {
    uintptr_t frame; /* 0 if the entry is free */
    struct site *site;
    uint64_t ticks;
    bool counted, was_waiting;
    uint8_t direction;
    struct envelope envelope;
    struct call_room room; /* the call's; once the entry is free, a spare */
};

/* With more, the oldest is forgotten; if that call goes on after all, its time starts afresh. */
enum { INTERRUPTIONS_KEPT = 32 };

struct call_state {
    struct envelope envelope; /* of the last call that named a peer */
    uint8_t direction;        /* likewise; enum position_direction */
    struct call_room room;
    const struct site *polled_site;

    uintptr_t callback;          /* the user's function that MPI has called last */
    uintptr_t operation_frame;   /* of the call that is running a user's reduction, or 0 */
    struct index *inner_callers; /* return addresses of calls that MPI makes for itself, or NULL */
    struct site_link *links, *spare_links;
    uint32_t links_made;
    uint64_t unloads; /* module_unloads when the sites were last checked */
    size_t evictions;
    struct interruption interruptions[INTERRUPTIONS_KEPT];
};

#endif
