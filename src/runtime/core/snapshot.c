#include "src/runtime/core/snapshot.h"

#include "src/format/schema.h"

void snapshot_clear(struct snapshot *snapshot)
{
    for (int section = 0; section < SECTION_COUNT; section++) {
        buffer_clear(&snapshot->rows[section]);
        buffer_clear(&snapshot->identities[section]);
    }
}

size_t snapshot_row_count(const struct snapshot *snapshot, enum section section)
{
    return snapshot->rows[section].size / schemas[section].row_size;
}

size_t snapshot_add_row(struct snapshot *snapshot, enum section section, const void *row,
                        uintptr_t identity)
{
    size_t position = snapshot_row_count(snapshot, section);
    buffer_append(&snapshot->rows[section], row, schemas[section].row_size);
    buffer_append(&snapshot->identities[section], &identity, sizeof identity);
    return position;
}

void *snapshot_row(struct snapshot *snapshot, enum section section, size_t position)
{
    if (position >= snapshot_row_count(snapshot, section))
        return NULL;
    return snapshot->rows[section].data + position * schemas[section].row_size;
}

static void *append_zeros(struct buffer *buffer, size_t size)
{
    void *room = buffer_reserve(buffer, size);
    buffer->size += room ? size : 0;
    return room ? memset(room, 0, size) : NULL;
}

void *snapshot_add_blank_rows(struct snapshot *snapshot, enum section section, size_t count)
{
    return append_zeros(&snapshot->identities[section], count * sizeof(uintptr_t))
               ? append_zeros(&snapshot->rows[section], count * schemas[section].row_size)
               : NULL;
}

bool snapshot_publish(struct snapshot *snapshot)
{
    bool failed = false;
    for (int section = 0; section < SECTION_COUNT; section++) {
        bool is_whole = !snapshot->rows[section].failed && !snapshot->identities[section].failed;
        snapshot->record.sections[section].rows = snapshot->rows[section].data;
        snapshot->record.sections[section].count =
            is_whole ? snapshot_row_count(snapshot, section) : 0;
        failed |= !is_whole;
    }
    return !failed;
}

bool snapshot_index(const struct snapshot *snapshot, enum section section, struct key_index *index)
{
    size_t count = snapshot->identities[section].size / sizeof(uintptr_t);
    if (!key_index_reset(index, count))
        return false;
    for (size_t position = 0; position < count; position++)
        key_index_first(index, snapshot_identities(snapshot, section)[position], position);
    return true;
}
