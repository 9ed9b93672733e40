/* Decodes records, trusting nothing in them. A function that can fail returns NULL when all is
 * well, and otherwise a phrase that completes "the file ...". */
#ifndef HPCPROF_FORMAT_READER_H
#define HPCPROF_FORMAT_READER_H

#include "src/format/encoding.h"
#include "src/format/record.h"

extern const char reader_empty[], reader_truncated[], reader_no_result_yet[];

const char *reader_check_header(const char *bytes, size_t size, enum file_kind *kind);

/* The size of the record whose first `size` bytes are given, header included. */
const char *reader_measure_record(const char *bytes, size_t size, size_t *record_size);

/* Holds the memory behind one decoded record at a time. */
struct reader;

struct reader *reader_create(void);
void reader_destroy(struct reader *reader);

/* Decodes the sections that are wanted, and those that they refer to. Afterwards every
 * reference between rows is in range and no text is NULL. */
const char *reader_decode(struct reader *reader, const char *bytes, size_t size,
                          struct section_set wanted, struct record *record);

#endif
