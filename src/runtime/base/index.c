#include "src/runtime/base/index.h"

__extension__ struct index index_empty = {.entries = {{0, 0}}};

enum { FIRST_CAPACITY = 8, SPARSE_UP_TO = 8192 };
enum { SPARSE_ENTRIES_PER_KEY = 4, DENSE_ENTRIES_PER_KEY = 2 };

/* Small tables are kept sparse, so that the first probe nearly always hits. */
static bool is_full(const struct index *index)
{
    size_t capacity = index_capacity(index);
    size_t entries_per_key =
        capacity <= SPARSE_UP_TO ? SPARSE_ENTRIES_PER_KEY : DENSE_ENTRIES_PER_KEY;
    return index->count >= capacity / entries_per_key;
}

static void put(struct index *index, uint64_t key, uintptr_t value)
{
    struct index_entry *entry;
    if (!index_probe(index, key, &entry))
        index->count++;
    PUBLISH(entry->value, value);
    PUBLISH(entry->key, key);
}

/* The old table stays where it is for readers that are still in it. */
static bool grow(struct index **index, struct arena *arena)
{
    const struct index *old = *index;
    size_t capacity = LARGER(FIRST_CAPACITY, 2 * index_capacity(old));
    struct index *grown = arena_take(arena, sizeof *grown + capacity * sizeof grown->entries[0]);
    if (!grown)
        return false;
    grown->last_offset = (capacity - 1) * sizeof grown->entries[0];
    for (size_t i = 0; i < index_capacity(old); i++)
        if (old->entries[i].key)
            put(grown, old->entries[i].key, old->entries[i].value);
    PUBLISH(*index, grown);
    return true;
}

bool index_set(struct index **index, struct arena *arena, uint64_t key, uintptr_t value)
{
    struct index_entry *entry;
    if (!key)
        return false;
    bool needs_room = !index_probe(*index, key, &entry) && is_full(*index);
    if (needs_room && !grow(index, arena))
        return false;
    put(*index, key, value);
    return true;
}

void *index_add_new(struct index **index, struct arena *arena, uint64_t key, size_t size)
{
    void *value = arena_take(arena, size);
    return value && index_set(index, arena, key, (uintptr_t)value) ? value : NULL;
}

void index_clear_values(struct index *index)
{
    if (!index || index->count == 0)
        return;
    for (size_t i = 0; i < index_capacity(index); i++)
        index->entries[i].value = 0;
}
