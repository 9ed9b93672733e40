/* A hash table from a key to the position of the first row that had it, for one pass over a table.
 * It is sized beforehand and never calls malloc. */
#ifndef HPCPROF_FORMAT_KEY_INDEX_H
#define HPCPROF_FORMAT_KEY_INDEX_H

#include "src/common/buffer.h"

#define NO_ROW SIZE_MAX

/* Starts zeroed, and keeps its memory from one use to the next. */
struct key_index {
    struct buffer memory;
    unsigned capacity_bits;
};

/* Empties it, with room for this many keys. False if memory ran out, which cannot happen if it has
 * had room for as many before. */
bool key_index_reset(struct key_index *index, size_t key_count);

/* The position that is stored for the key. If there is none yet, that becomes `position`. */
size_t key_index_first(struct key_index *index, uint64_t key, size_t position);

/* The position that is stored for the key, or NO_ROW. */
size_t key_index_find(const struct key_index *index, uint64_t key);

#endif
