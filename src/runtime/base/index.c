#include "src/runtime/base/index.h"

__extension__ struct index index_empty = {.entries = {{0, 0}}};

enum { FIRST_CAPACITY = 8, SPARSE_UP_TO = 8192 };

static size_t capacity_of(const struct index *index)
{
    return index->last_offset / sizeof index->entries[0] + 1;
}

/* Small tables are kept sparse, so that the first probe nearly always hits. */
static bool is_full(const struct index *index)
{
    size_t capacity = capacity_of(index);
    return index->count >= capacity / (capacity <= SPARSE_UP_TO ? 4 : 2);
}

static void put(struct index *index, uint64_t key, uintptr_t value)
{
    struct index_entry *entry;
    index->count += !index_probe(index, key, &entry);
    PUBLISH(entry->value, value);
    PUBLISH(entry->key, key);
}

/* The old table stays where it is for readers that are still in it. */
static bool grow(struct index **index, struct arena *arena)
{
    const struct index *old = *index;
    size_t capacity = LARGER(FIRST_CAPACITY, 2 * capacity_of(old));
    struct index *grown = arena_take(arena, sizeof *grown + capacity * sizeof grown->entries[0]);
    if (!grown)
        return false;
    grown->last_offset = (capacity - 1) * sizeof grown->entries[0];
    for (size_t i = 0; i < capacity_of(old); i++)
        if (old->entries[i].key)
            put(grown, old->entries[i].key, old->entries[i].value);
    PUBLISH(*index, grown);
    return true;
}

bool index_set(struct index **index, struct arena *arena, uint64_t key, uintptr_t value)
{
    struct index_entry *entry;
    if (!key || (!index_probe(*index, key, &entry) && is_full(*index) && !grow(index, arena)))
        return false;
    put(*index, key, value);
    return true;
}

void *index_add_new(struct index **index, struct arena *arena, uint64_t key, size_t size)
{
    void *value = arena_take(arena, size);
    return value && index_set(index, arena, key, (uintptr_t)value) ? value : NULL;
}

struct index *index_in_buffer(struct buffer *buffer, size_t keys)
{
    size_t capacity = FIRST_CAPACITY;
    while (capacity <= 4 * keys)
        capacity *= 2;
    size_t size = sizeof(struct index) + capacity * sizeof(struct index_entry);
    buffer_clear(buffer);
    struct index *index = (struct index *)buffer_reserve(buffer, size);
    if (index) {
        memset(index, 0, size);
        index->last_offset = (capacity - 1) * sizeof(struct index_entry);
    }
    return index;
}

void index_clear_values(struct index *index)
{
    if (!index || index->count == 0)
        return;
    for (size_t i = 0; i <= index->last_offset / sizeof *index->entries; i++)
        index->entries[i].value = 0;
}
