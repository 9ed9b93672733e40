/* Encodes records. It never calls malloc, so a dying process can still use it. */
#ifndef HPCPROF_FORMAT_WRITER_H
#define HPCPROF_FORMAT_WRITER_H

#include "src/common/buffer.h"
#include "src/format/schema.h"

/* Both append to `out`, and set out->failed if memory runs out or a limit is passed. A NULL text
 * is written as an empty one. */
void writer_add_header(struct buffer *out, enum file_kind kind);
void writer_add_record(struct buffer *out, const struct record *record);

#endif
