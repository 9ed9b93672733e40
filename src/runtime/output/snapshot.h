/* Copies the live tables into a record, with open regions and calls charged up to now. Any thread
 * may do it while the others run on; it takes none of their locks and never calls malloc. */
#ifndef HPCPROF_RUNTIME_SNAPSHOT_H
#define HPCPROF_RUNTIME_SNAPSHOT_H

#include "src/common/buffer.h"
#include "src/format/record.h"

struct snapshot {
    struct record record;
    struct buffer rows[SECTION_COUNT];
};

/* False if memory ran out; free the snapshot either way. */
bool snapshot_take(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

#endif
