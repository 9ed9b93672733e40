#include "reports/base/map.h"

static uint64_t word_at(const void *key, size_t at)
{
    uint64_t word;
    memcpy(&word, (const char *)key + at, sizeof word);
    return word;
}

/* No product waits for another, which matters for keys of ten words. */
static uint32_t hash_key(const void *key, size_t size)
{
    uint64_t hash = 0, factor = GOLDEN_MULTIPLIER;
    for (size_t at = 0; at < size; at += sizeof(uint64_t), factor += UINT64_C(0x6a09e667f3bcc908))
        hash += word_at(key, at) * factor;
    return (uint32_t)((hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

static inline bool keys_are_equal(const void *a, const void *b, size_t size)
{
    uint64_t differences = 0;
    for (size_t at = 0; at < size; at += sizeof(uint64_t))
        differences |= word_at(a, at) ^ word_at(b, at);
    return !differences;
}

static inline struct map_slot *probe(const struct map *map, const void *key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct map_slot *slot = &map->slots[at & map->mask];
        if (!slot->position ||
            (slot->hash == hash &&
             keys_are_equal(map->items.rows[slot->position - 1], key, map->key_size)))
            return slot;
    }
}

static void grow(struct map *map)
{
    size_t old_capacity = map->slots ? map->mask + 1 : 0, capacity = LARGER(64, 2 * old_capacity);
    struct map_slot *slots = xcalloc(capacity, sizeof *slots);
    for (size_t i = 0; i < old_capacity; i++) {
        size_t at = map->slots[i].hash;
        while (map->slots[i].position && slots[at & (capacity - 1)].position)
            at++;
        if (map->slots[i].position)
            slots[at & (capacity - 1)] = map->slots[i];
    }
    free(map->slots);
    map->slots = slots;
    map->mask = capacity - 1;
}

void *map_find(const struct map *map, const void *key)
{
    uint32_t position = map->slots ? probe(map, key, hash_key(key, map->key_size))->position : 0;
    return position ? map->items.rows[position - 1] : NULL;
}

void *map_obtain(struct map *map, const void *key)
{
    if (!map->slots || 2 * map->items.count > map->mask)
        grow(map);
    uint32_t hash = hash_key(key, map->key_size);
    struct map_slot *slot = probe(map, key, hash);
    if (!slot->position) {
        ARRAY_PUSH(map->items, memcpy(xcalloc(1, map->item_size), key, map->key_size));
        *slot = (struct map_slot){hash, (uint32_t)map->items.count};
    }
    return map->items.rows[slot->position - 1];
}

void map_clear(struct map *map)
{
    for (size_t i = 0; i < map->items.count; i++)
        free(map->items.rows[i]);
    free(map->items.rows);
    free(map->slots);
    *map = (struct map){.key_size = map->key_size, .item_size = map->item_size};
}
