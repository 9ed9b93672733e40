/* Time that a call site spent blocked on each peer. Only long calls come here. */
#ifndef HPCPROF_RUNTIME_BLOCKED_H
#define HPCPROF_RUNTIME_BLOCKED_H

#include "src/format/record.h"

struct site;

/* A shorter call is no more than the cost of its messages. */
enum { BLOCKED_FROM_NS = 5000, BLOCKED_PEERS_MAX = 32 };

struct blocked {
    struct blocked *next;
    uint32_t peer, size_class;
    enum blocked_kind kind;
    uint64_t calls, ticks, bytes, shortest_ticks;
    uint64_t bytes_sent, messages;
};

/* What one call has been found to wait for. */
struct awaited {
    uint32_t peers[BLOCKED_PEERS_MAX];
    size_t count;
    bool has_receives; /* if so, `peers` holds only senders */
    uint64_t bytes, bytes_sent, messages;
};

void awaited_add(struct awaited *awaited, int peer, bool is_receive, uint64_t bytes);

/* Charges the call to the awaited peers in equal shares, since it cannot be known here which of
 * them came last, and empties the list. */
void blocked_on_peers(struct site *site, struct awaited *awaited, uint64_t ticks);

/* For a call that completes a nonblocking collective. */
void blocked_on_collective(struct site *site, uint64_t ticks);

#endif
