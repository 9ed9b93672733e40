/* What a look at each record's first section tells: enough to choose among them. */
#ifndef HPCPROF_REPORTS_CATALOGUE_H
#define HPCPROF_REPORTS_CATALOGUE_H

#include "reports/base/notes.h"
#include "reports/load/folders.h"
#include "src/format/record.h"

enum entry_kind { ENTRY_PROCESS, ENTRY_CHUNK, ENTRY_TOPOLOGY, ENTRY_TRAILER, ENTRY_PROBLEM };

/* What a process's record says of its trace; all 0 in the first release's. */
struct trace_extent {
    uint64_t first_piece, last_piece, first_file, last_file;
    bool may_drop;
};

static inline struct trace_extent trace_extent_of(const struct process_row *process)
{
    return (struct trace_extent){.first_piece = process->trace_first_piece,
                                 .last_piece = process->trace_last_piece,
                                 .first_file = process->trace_first_file,
                                 .last_file = process->trace_last_file,
                                 .may_drop = process->trace_may_drop != 0};
}

/* One record, or one file that has a problem. `kind` says which half of the union applies: the
 * first for a process, the second for a piece of trace. */
struct entry {
    const char *path, *host, *program; /* interned */
    const char *problem; /* completes "the file ..."; may be found only when the record is read */
    uint64_t offset, size;
    uint64_t copy_at; /* where it goes in a merged file */
    enum entry_kind kind;
    bool in_merged_file;
    unsigned mode;        /* of its file */
    const char *own_path; /* the file that its process wrote, if that is there; set by the run */
    uint64_t identity;
    union {
        struct {
            uint64_t run_id, rank, ranks_expected, flags, ended, pid;
            uint64_t launched_ns, written_ns, cpu_ns, span_start_ns, elapsed_ns, window_start_ns,
                in_step_ns;
            uint64_t commands_obeyed, command_interval_ns, checkpoint_interval_ns;
            uint64_t parent_pid, children_cpu_ns, collected_cpu_ns, unexplained_cpu_ns;
            uint64_t surplus_cpu_ns, mpi_edges_cpu_ns;
            struct trace_extent trace;
            bool trace_was_stopped;
        };
        struct {
            uint64_t thread, sequence, piece, file;
            bool may_vanish, is_dropped; /* by its ring buffer */
        };
    };
};

typedef ARRAY_OF(struct entry) entries;

/* Whether the process's record reaches the end of its measured span. */
static inline bool entry_is_whole(const struct entry *entry)
{
    return entry->flags & PROCESS_FINALIZED || entry->ended == ENDED_EXIT ||
           entry->ended == ENDED_EXEC;
}

/* Adds an entry for each record in the files, and one for each file with a problem, in the order
 * of the files. The whole team shares the work and gets the result. */
void catalogue_scan(entries *found, const paths *files);

#endif
