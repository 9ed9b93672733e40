/* Encodes records. It never calls malloc, so a dying process can still use it. */
#ifndef HPCPROF_FORMAT_WRITER_H
#define HPCPROF_FORMAT_WRITER_H

#include "src/common/buffer.h"
#include "src/format/encoding.h"
#include "src/format/record.h"

/* Starts zeroed, and keeps its memory from one record to the next. */
struct writer {
    bool is_hurried;         /* compresses little */
    struct buffer plain;     /* one table, before it is compressed */
    struct buffer workspace; /* the compressor's memory */
    void *context;           /* the compressor, which lies in `workspace` */
};

void writer_free(struct writer *writer);

/* Both append to `out`, and set out->failed if memory runs out or a limit is passed. A NULL text
 * is written as an empty one. */
void writer_add_header(struct buffer *out, enum file_kind kind);
void writer_add_record(struct writer *writer, struct buffer *out, const struct record *record);

/* The headers of a record of `size` bytes that readers skip, whatever follows them. */
void writer_add_gap(struct buffer *out, uint64_t size);

#endif
