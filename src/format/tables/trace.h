/* A piece of one thread's trace: a record of its own, with just these two tables. */
#ifndef HPCPROF_TABLES_TRACE_H
#define HPCPROF_TABLES_TRACE_H

#include <stdbool.h>
#include <stdint.h>

/* Regions and sites go by their number within the thread. Messages come before their call. */
enum trace_kind {
    TRACE_REGION,         /* id: the region now open; a: time since the last event */
    TRACE_CALL,           /* id: the site; a: likewise; b: duration */
    TRACE_CALL_AGAIN,     /* likewise, with the details of that site's last call in the chunk */
    TRACE_MARKER,         /* id: the region of that name, which has no time; a: likewise */
    TRACE_OVERLAP_END,    /* id: an overlapped region that ends now; a: likewise */
    TRACE_OVERLAP_LENGTH, /* comes before its end; a: nanoseconds */
    TRACE_SEND,           /* id: the peer; a: bytes; b: tag */
    TRACE_RECEIVE,        /* likewise */
    TRACE_COLLECTIVE,     /* id: this rank's place in the group; a: the group; b: the root plus 1 */
    TRACE_BYTES,          /* a: sent; b: received */
};

static inline bool trace_kind_has_time(uint64_t kind)
{
    return kind <= TRACE_OVERLAP_END;
}

#endif

/* One row. */
TABLE(SECTION_CHUNK, chunk, struct chunk_row, "CHNK",
      FIELDS(
          KEY(process)    /* as process_row_identity() gives it */
          KEY(thread)
          KEY(sequence)
          VALUE(start_ns) /* the thread's time before the first event */
          VALUE(region)   /* and its region */
          VALUE(piece)    /* its number within the process */
          VALUE(file)     /* its file's number */
      ))

TABLE(SECTION_TRACE, trace, struct trace_event_row, "TRAC",
      FIELDS(
          KEY(kind) /* of enum trace_kind, which gives the other three their meaning */
          VALUE(id)
          VALUE(a)
          VALUE(b)
      ))
