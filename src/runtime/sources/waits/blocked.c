#include "src/runtime/sources/waits/blocked.h"

#include "src/runtime/core/sites.h"

enum { ROWS_PER_THREAD = 65536 };

void awaited_add(struct awaited *awaited, int peer, bool is_receive, uint64_t bytes)
{
    awaited->bytes += bytes;
    awaited->bytes_sent += is_receive ? 0 : bytes;
    awaited->messages++;
    if (peer < 0 || (awaited->has_receives && !is_receive))
        return;
    if (is_receive && !awaited->has_receives)
        awaited->count = 0;
    awaited->has_receives = is_receive;
    for (size_t i = 0; i < awaited->count; i++)
        if (awaited->peers[i] == (uint32_t)peer)
            return;
    if (awaited->count < BLOCKED_PEERS_MAX)
        awaited->peers[awaited->count++] = (uint32_t)peer;
}

static void charge(struct site *site, struct blocked key, uint64_t ticks, uint64_t share)
{
    uint64_t number = ((uint64_t)key.peer << 16 | key.size_class << 8 | key.kind) + 1;
    struct blocked *row = index_find(site->blocked_index, number);
    if (!row) {
        if (site->thread->blocked_count >= ROWS_PER_THREAD ||
            !(row = index_add_new(&site->blocked_index, &site->thread->arena, number, sizeof *row)))
            return;
        *row = (struct blocked){NULL, key.peer, key.size_class, key.kind, .shortest_ticks = ticks};
        site->thread->blocked_count++;
        LIST_PUSH(site->blocked, row);
    }
    BUMP(row->calls, BLOCKED_CALL / share);
    BUMP(row->ticks, ticks / share);
    BUMP(row->bytes, key.bytes / share);
    BUMP(row->bytes_sent, key.bytes_sent / share);
    BUMP(row->messages, key.messages * BLOCKED_CALL / share);
    POKE(row->shortest_ticks, SMALLER(row->shortest_ticks, ticks));
}

void blocked_on_peers(struct site *site, struct awaited *awaited, uint64_t ticks)
{
    for (size_t i = 0; i < awaited->count && ticks; i++)
        charge(site,
               (struct blocked){.peer = awaited->peers[i],
                                .size_class = size_class_of(awaited->bytes),
                                .kind = awaited->count > 1 ? BLOCKED_ON_SEVERAL : BLOCKED_ON_ONE,
                                .bytes = awaited->bytes,
                                .bytes_sent = awaited->bytes_sent,
                                .messages = awaited->messages},
               ticks, awaited->count);
    awaited->count = awaited->bytes = awaited->bytes_sent = awaited->messages = 0;
    awaited->has_receives = false;
}

void blocked_on_collective(struct site *site, uint64_t ticks)
{
    charge(site, (struct blocked){.kind = BLOCKED_IN_COLLECTIVE}, ticks, 1);
}
