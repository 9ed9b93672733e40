/* A hash table from a word to a word, the one lookup structure of the hot path. Keys are never
 * removed. One thread at a time may write while any number read. */
#ifndef HPCPROF_RUNTIME_INDEX_H
#define HPCPROF_RUNTIME_INDEX_H

#include "src/runtime/base/arena.h"
#include "src/runtime/base/sharing.h"

struct index_entry {
    uint64_t key; /* 0 marks a free entry */
    uintptr_t value;
};

struct index {
    size_t last_offset; /* of the last entry, in bytes; also the mask for offsets */
    size_t count;
    struct index_entry entries[];
};

/* What every index starts as, so that a lookup never tests for NULL. */
extern struct index index_empty;

/* How many entries it has, free ones included. */
static inline size_t index_capacity(const struct index *index)
{
    return index->last_offset / sizeof index->entries[0] + 1;
}

/* The entry that holds the key, or else the free one where it belongs. */
HOT_INLINE bool index_probe(struct index *index, uint64_t key, struct index_entry **entry)
{
    enum { OFFSET_BITS = 30 }; /* the hash is used as an offset in bytes, which saves a shift */
    for (size_t at = hash_to_bits(key, OFFSET_BITS);; at += sizeof **entry) {
        *entry = (struct index_entry *)((char *)index->entries + (at & index->last_offset));
        uint64_t found = ACQUIRE((*entry)->key);
        if (LIKELY(found == key))
            return true;
        if (!found)
            return false;
    }
}

/* The key's value, or 0. */
HOT_INLINE uintptr_t index_get(struct index *index, uint64_t key)
{
    struct index_entry *entry;
    return index_probe(index, key, &entry) ? ACQUIRE(entry->value) : 0;
}

HOT_INLINE void *index_find(struct index *index, uint64_t key)
{
    return (void *)index_get(index, key);
}

/* A hash can be 0, which a key must not be. */
static inline uint64_t index_key_of_hash(uint64_t hash)
{
    return hash | 1;
}

/* Adds or changes a key, which must not be 0. False if memory ran out. */
bool index_set(struct index **index, struct arena *arena, uint64_t key, uintptr_t value);

/* Adds a key whose value is `size` new, zeroed bytes, and returns them; NULL if memory ran out. */
void *index_add_new(struct index **index, struct arena *arena, uint64_t key, size_t size);

/* Sets every value to 0. The index may be NULL. */
void index_clear_values(struct index *index);

#endif
