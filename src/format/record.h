/* What a result holds: a record is a set of tables, one section each on disk. Times are in
 * nanoseconds. A field that names a row of another table holds its position from 0.
 * docs/file-format.md describes the encoding; schema.c fixes the order of the fields. */
#ifndef HPCPROF_FORMAT_RECORD_H
#define HPCPROF_FORMAT_RECORD_H

#include "src/common/base.h"

#define FORMAT_VERSION 1

enum {
    LIMIT_RANKS = 1 << 24,
    LIMIT_REGION_DEPTH = 256,
    LIMIT_STACK_DEPTH = 256,
    LIMIT_NAME_BYTES = 1024,
    LIMIT_SECTION_BYTES = 1 << 28, /* of one table, encoded or decoded */
    LIMIT_RECORD_BYTES = 1 << 30,
};

enum process_flag {
    PROCESS_USED_MPI = 1 << 0,
    PROCESS_FINALIZED = 1 << 1,
    PROCESS_USED_MARKERS = 1 << 2,
    PROCESS_IS_TARGET = 1 << 3,      /* launched, and not a shell or the like */
    PROCESS_MPI_UNMEASURED = 1 << 4, /* its MPI calls could not be wrapped */
    PROCESS_LEFT_OUT_TIME = 1 << 5,  /* by a pause or a region filter */
    PROCESS_LAUNCHED = 1 << 6,       /* started by hpcprof itself */
    PROCESS_NEVER_RESUMED = 1 << 7,
};

enum process_end {
    ENDED_NOT_YET,
    ENDED_EXIT,
    ENDED_SIGNAL,
    ENDED_ABORT,
};

enum sampling {
    SAMPLING_OFF,
    SAMPLING_CLOCK, /* a perf event on CPU time */
    SAMPLING_TIMER, /* the kernel's tick, where perf events are denied */
    SAMPLING_CYCLES,
    SAMPLING_EVENT, /* another counter: samples carry no time */
};

struct process_row {
    uint64_t run_id, run_started_ns;
    uint64_t rank, ranks_expected;
    uint64_t pid, started_ns, written_ns;
    uint64_t flags, ended;
    uint64_t elapsed_ns; /* the measured span, pauses included */
    uint64_t mpi_init_ns, cpu_ns, peak_rss_bytes;
    uint64_t pauses, resumes;
    uint64_t sampling, samples_dropped;
    uint64_t repetition; /* from 1, under --repeat */
    const char *sample_event;
    const char *run_name, *job_id, *host, *cpus, *cpu_model;
    const char *program, *command, *options, *mpi_library;
};

struct note_row {
    const char *text;
};

struct thread_row {
    uint64_t number;  /* in order of appearance; the initial thread is 0 */
    uint64_t is_main; /* initialised MPI; without MPI, the initial thread */
    const char *name;
    const char *in_call; /* the MPI function that it is inside, or empty */
};

enum region_kind {
    REGION_ROOT, /* one for each thread: its own parent */
    REGION_NESTED,
    REGION_OVERLAPPED, /* beside the thread's other regions: not part of its parent's time */
};

/* A parent comes before its children. */
struct region_row {
    uint64_t thread, parent, kind;
    uint64_t calls, threads;
    uint64_t time_ns, self_ns;
    uint64_t overlapped_mpi_ns; /* calls belong to nested regions, so this kind keeps its own sum */
    uint64_t overhead_ns;       /* what measuring the calls cost */
    const char *domain, *name;
};

struct module_row {
    const char *path, *build_id;
};

enum address_kind {
    ADDRESS_NONE,      /* folded into (other), or in no module */
    ADDRESS_RETURN,    /* follows a call instruction */
    ADDRESS_TAIL_CALL, /* the entry of a function that ended by jumping to its callee */
    ADDRESS_EXACT,     /* an interrupted instruction */
};

/* Size class 0 holds calls that move no message; class 1 empty messages; class n > 1 those of at
 * most 2^(n-2) bytes. */
enum { SIZE_CLASS_NONE = 0, SIZE_CLASSES = 65 };

/* One function, called from one place, within one region. */
struct site_row {
    uint64_t region;
    uint64_t address_kind, module, offset;
    uint64_t timed;
    const char *function;
};

struct call_row {
    uint64_t site, size_class;
    uint64_t calls, time_ns, bytes_sent, bytes_received;
};

struct peer_row {
    uint64_t site;
    uint64_t from, to, messages, bytes;
};

enum event_unit {
    UNIT_COUNT,
    UNIT_NANOSECONDS,
};

struct event_row {
    uint64_t unit;
    uint64_t has_process_total, process_total; /* over all threads, known to us or not */
    const char *name;
    const char *missing_because; /* empty if the event was counted */
};

/* Includes the region's children. */
struct count_row {
    uint64_t region, event, value, exact;
};

#define KERNEL_LABEL "[kernel]"
#define UNSAMPLED_LABEL "[unsampled]"

/* A node of a thread's call tree: code, or else a label. A parent comes before its children; a
 * root is its own parent. */
struct frame_row {
    uint64_t parent;
    uint64_t address_kind, module, offset;
    const char *label;
};

struct sample_row {
    uint64_t region, frame;
    uint64_t samples, time_ns, events;
};

/* Only in a merged file's last record. Code that was inlined has one row for each level, the
 * innermost first. */
struct symbol_row {
    uint64_t module, address_kind, offset, line;
    const char *callee; /* for a tail call: the function jumped to */
    const char *function, *file;
};

/* Likewise. */
struct merge_row {
    uint64_t records, damaged_files;
};

enum section {
    SECTION_PROCESS,
    SECTION_NOTES,
    SECTION_THREADS,
    SECTION_REGIONS,
    SECTION_MODULES,
    SECTION_SITES,
    SECTION_CALLS,
    SECTION_PEERS,
    SECTION_EVENTS,
    SECTION_COUNTS,
    SECTION_FRAMES,
    SECTION_SAMPLES,
    SECTION_SYMBOLS,
    SECTION_MERGE,
    SECTION_COUNT,
};

#define SECTION_BIT(section) (UINT32_C(1) << (section))
#define ALL_SECTIONS (SECTION_BIT(SECTION_COUNT) - 1)

#define ROWS_OF(type) \
    struct {          \
        type *rows;   \
        size_t count; \
    }

struct record {
    union {
        ROWS_OF(void) sections[SECTION_COUNT];
        struct { /* in the order of enum section */
            ROWS_OF(struct process_row) process;
            ROWS_OF(struct note_row) notes;
            ROWS_OF(struct thread_row) threads;
            ROWS_OF(struct region_row) regions;
            ROWS_OF(struct module_row) modules;
            ROWS_OF(struct site_row) sites;
            ROWS_OF(struct call_row) calls;
            ROWS_OF(struct peer_row) peers;
            ROWS_OF(struct event_row) events;
            ROWS_OF(struct count_row) counts;
            ROWS_OF(struct frame_row) frames;
            ROWS_OF(struct sample_row) samples;
            ROWS_OF(struct symbol_row) symbols;
            ROWS_OF(struct merge_row) merge;
        };
    };
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared */
#define FOR_ROWS(row, table)                                                                       \
    for (__typeof__(&*(table).rows) row = (table).rows; row && row < (table).rows + (table).count; \
         row++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint64_t size_class_max_bytes(uint64_t size_class)
{
    return size_class < 2 ? 0 : UINT64_C(1) << (size_class - 2);
}

#endif
