/* Time that a call site spent blocked on each peer. Only long calls come here. A wrapper first
 * names the messages that its call has waited for, and then charges the call to their peers. */
#ifndef HPCPROF_RUNTIME_BLOCKED_H
#define HPCPROF_RUNTIME_BLOCKED_H

#include "src/runtime/core/sites.h"

enum { BLOCKED_PEERS_MAX = 32 };

struct thread_blocking {
    /* What the call that is ending has been found to wait for. */
    struct awaited {
        uint32_t peers[BLOCKED_PEERS_MAX];
        size_t count;
        bool has_receives; /* if so, `peers` holds only senders */
        uint64_t bytes, bytes_sent, messages;
    } awaited;
    struct index *by_site;
    uint32_t entry_count;
};

extern struct source waits_source __attribute__((visibility("hidden")));

/* `peer` is a world rank, or negative if there is none. */
void blocked_add_message(struct thread *thread, int peer, bool is_receive, uint64_t bytes);

/* Charges a long call to the peers of those messages in equal shares, since it cannot be known here
 * which of them came last. Long or short, the messages are forgotten. */
void blocked_on_peers(struct site *site, uint64_t ticks);

/* For a call that completes a nonblocking collective. */
void blocked_on_collective(struct site *site, uint64_t ticks);

/* The source's hooks. */
void blocked_prepare_thread(struct thread *thread);
void blocked_add_rows(const struct thread_part *part, const struct site *site, size_t site_row,
                      uint64_t calls, uint64_t time_ns);

#endif
