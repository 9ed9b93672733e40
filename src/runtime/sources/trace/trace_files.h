/* The trace on disk, within --data-limit. A plain trace is one file, and at the limit keeps its
 * beginning. Under --ring-buffer each step of the window fills a file, and the oldest are removed,
 * so it keeps its end. Callers serialise all this. */
#ifndef HPCPROF_RUNTIME_TRACE_FILES_H
#define HPCPROF_RUNTIME_TRACE_FILES_H

#include "src/format/record.h"

/* Appends as many of the rows as fit, and fills in the chunk's piece and file. */
void trace_files_store(struct chunk_row *chunk, struct trace_event_row *rows, size_t count);

/* Starts a new file, and removes the one that has left the ring buffer's window. */
void trace_files_rotate(void);

/* When the limit or a failure stopped the trace, since the launch; 0 if nothing has. Any thread may
 * ask at any time. */
uint64_t trace_files_stopped_at(void);

/* Says in the row, whose `ended` is set, what is on disk. Once a last record has been described,
 * none of that is dropped. */
void trace_files_describe(struct process_row *row);

void trace_files_forget_in_child(void);

#endif
