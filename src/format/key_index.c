#include "src/format/key_index.h"

enum { SLOTS_PER_KEY = 2 };

struct slot {
    uint64_t key;
    size_t position; /* NO_ROW in a free slot */
};

static size_t capacity_of(const struct key_index *index)
{
    return (size_t)1 << index->capacity_bits;
}

bool key_index_reset(struct key_index *index, size_t key_count)
{
    index->capacity_bits = 1;
    while (capacity_of(index) < SLOTS_PER_KEY * key_count)
        index->capacity_bits++;
    buffer_clear(&index->memory);
    struct slot *slots =
        (struct slot *)buffer_reserve(&index->memory, capacity_of(index) * sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < capacity_of(index); i++)
        slots[i].position = NO_ROW;
    return true;
}

/* The slot that holds the key, or else the free one where it belongs. */
static struct slot *slot_for(const struct key_index *index, uint64_t key)
{
    struct slot *slots = (struct slot *)index->memory.data;
    size_t at = hash_to_bits(key, index->capacity_bits);
    while (slots[at].position != NO_ROW && slots[at].key != key)
        at = (at + 1) % capacity_of(index);
    return &slots[at];
}

size_t key_index_first(struct key_index *index, uint64_t key, size_t position)
{
    struct slot *slot = slot_for(index, key);
    if (slot->position == NO_ROW)
        *slot = (struct slot){.key = key, .position = position};
    return slot->position;
}

size_t key_index_find(const struct key_index *index, uint64_t key)
{
    return slot_for(index, key)->position;
}
