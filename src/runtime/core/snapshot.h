/* A record while it is being made from the live tables. It never calls malloc. */
#ifndef HPCPROF_RUNTIME_SNAPSHOT_H
#define HPCPROF_RUNTIME_SNAPSHOT_H

#include "src/common/buffer.h"
#include "src/format/key_index.h"
#include "src/format/record.h"

struct snapshot {
    struct record record;
    struct buffer rows[SECTION_COUNT];
    struct buffer identities[SECTION_COUNT]; /* for each row, a word that is the same next time */
};

/* Empties it, and keeps its memory. It starts zeroed. */
void snapshot_clear(struct snapshot *snapshot);

/* Rows reach `record` when they are published. Adding returns the row's position. */
size_t snapshot_add_row(struct snapshot *snapshot, enum section section, const void *row,
                        uintptr_t identity);
size_t snapshot_row_count(const struct snapshot *snapshot, enum section section);
bool snapshot_publish(struct snapshot *snapshot);

/* A row that has been added, until the next is. NULL if memory ran out before it. */
void *snapshot_row(struct snapshot *snapshot, enum section section, size_t position);

/* Adds zeroed rows, to be filled in in any order, as are their identities. NULL without memory. */
void *snapshot_add_blank_rows(struct snapshot *snapshot, enum section section, size_t count);

static inline uintptr_t *snapshot_identities(const struct snapshot *snapshot, enum section section)
{
    return (uintptr_t *)snapshot->identities[section].data;
}

/* Fills the index with each row's position, by its identity. False if memory ran out. */
bool snapshot_index(const struct snapshot *snapshot, enum section section, struct key_index *index);

#endif
