/* What a thread keeps about the MPI call that it is in, beyond its site and start. */
#ifndef HPCPROF_RUNTIME_CALL_STATE_H
#define HPCPROF_RUNTIME_CALL_STATE_H

#include "src/common/base.h"

struct site;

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
};

#endif
