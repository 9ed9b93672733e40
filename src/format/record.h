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
    LIMIT_CPUS = 8192,
    LIMIT_SLICES = 64,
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
    PROCESS_KEYS_FOLDED = 1 << 8, /* to fit --data-limit */
    PROCESS_TRACED = 1 << 9,
    PROCESS_PAUSED_NOW = 1 << 10,
    PROCESS_WATCHED_LOCKS = 1 << 11,
    PROCESS_HAS_IO = 1 << 12,
    PROCESS_REPEATED = 1 << 13,         /* one of the runs of --repeat, standing as a rank */
    PROCESS_FORKED = 1 << 14,           /* and running its parent's program */
    PROCESS_SPAWNED = 1 << 15,          /* by MPI_Comm_spawn of the rank whose number it bears */
    PROCESS_MPI_BYPASSED = 1 << 16,     /* samples fell in MPI calls that passed no wrapper */
    PROCESS_CHILDREN_REFUSED = 1 << 17, /* some of the rank's did not fit --data-limit */
    PROCESS_ENDED_BY_PARENT = 1 << 18,  /* the sender of its fatal signal */
};

enum process_end {
    ENDED_NOT_YET,
    ENDED_EXIT,
    ENDED_SIGNAL,
    ENDED_ABORT,  /* by MPI_Abort, or by an exit from inside an MPI call */
    ENDED_KILLED, /* by the MPI library's own thread, as when it has lost its launcher */
    ENDED_EXEC,   /* another program has taken over the process */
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
    uint64_t bytes_read, bytes_written;
    uint64_t launched_ns; /* since the epoch, like started_ns; the next four count from it */
    uint64_t span_start_ns, window_start_ns;
    uint64_t detail_stopped_ns; /* 0 unless --data-limit cut the trace or the slices short */
    uint64_t in_step_ns;        /* the end of the first collective of all ranks, or 0 */
    uint64_t commands_obeyed;   /* bytes of the run's command file */
    uint64_t command_interval_ns, checkpoint_interval_ns; /* 0 for never */
    uint64_t sampling, samples_dropped;
    uint64_t parent_pid;
    uint64_t children_cpu_ns; /* of those waited for; like cpu_ns, since the process began */
    uint64_t collected_cpu_ns, unexplained_cpu_ns; /* the latter is in no sample */
    uint64_t
        surplus_cpu_ns; /* by which its samples, if they were coarse, exceed collected_cpu_ns */
    uint64_t mpi_edges_cpu_ns; /* used in MPI_Init and MPI_Finalize */
    const char *sample_event;
    const char *run_name, *job_id, *host, *cpus, *cpu_model;
    const char *program, *command, *options, *mpi_library;
    /* The trace on disk when this was written. Pieces count from 1, so the last is 0 for none. */
    uint64_t trace_first_piece, trace_last_piece, trace_first_file, trace_last_file;
    uint64_t trace_may_drop; /* a ring buffer that may since have dropped its oldest files */
};

struct note_row {
    const char *text;
};

struct thread_row {
    uint64_t number;  /* in order of appearance; the initial thread is 0 */
    uint64_t is_main; /* initialised MPI; without MPI, the initial thread */
    const char *name;
    const char *cpus; /* where it may run, as in "0-3,8" */
    uint64_t cpu_ns;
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
    uint64_t number; /* within its thread, as the trace names it */
    const char *function;
};

struct call_row {
    uint64_t site, size_class;
    uint64_t calls, time_ns, bytes_sent, bytes_received;
    uint64_t unknown_receives; /* never seen to complete, and so not in bytes_received */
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
#define OPENMP_WAIT_LABEL "[OpenMP wait]"
#define UNSAMPLED_LABEL "[unsampled]"
#define INCOMPLETE_LABEL "[incomplete stack]"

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

enum position_direction { POSITION_NO_MESSAGE, POSITION_SENDS, POSITION_RECEIVES };

/* A peer or a tag is one of the first two, or else its value plus the third. */
enum { POSITION_UNKNOWN, POSITION_ANY, POSITION_FIRST_VALUE };

/* Where a thread was when the record was written. */
struct position_row {
    uint64_t region;
    uint64_t address_kind, module, offset;
    uint64_t duration_ns;          /* in the call, or else in the region */
    const char *function;          /* empty outside MPI */
    uint64_t direction, peer, tag; /* of the message that the call waits for; a world rank */
};

struct switch_row {
    uint64_t pauses, resumes, stops;
    const char *actor;
};

enum mark_kind { MARK_NAMED, MARK_PAUSE, MARK_RESUME };

struct mark_row {
    uint64_t time_ns, kind; /* times in these tables count from the launch */
    const char *name;
};

struct slice_row {
    uint64_t start_ns, end_ns;
};

/* A region's own time in a slice, or, with a function, that function's calls in the region. */
struct slice_sum_row {
    uint64_t slice, region;
    uint64_t calls, time_us, bytes_sent, bytes_received;
    const char *function;
};

enum blocked_kind { BLOCKED_ON_ONE, BLOCKED_ON_SEVERAL, BLOCKED_IN_COLLECTIVE };

/* A call that waited for several peers is shared among them, so calls are counted in parts. */
enum { BLOCKED_CALL = 720 };

/* Point-to-point calls of 5 microseconds or more, by peer and total size; or all of a site's
 * collectives. */
struct blocked_row {
    uint64_t site, kind, peer, size_class;
    uint64_t calls, time_ns, bytes, shortest_ns;
    uint64_t bytes_sent; /* of `bytes` */
    uint64_t messages;   /* in parts, like calls; 0 if neither of these two was recorded */
};

enum instance_row_flag {
    INSTANCE_IN_SAMPLE =
        1 << 0, /* every member keeps it; otherwise it is one of this rank's extremes */
    INSTANCE_COLLECTED = 1 << 1,      /* otherwise it only tells when this rank came */
    INSTANCE_UNSYNCHRONISED = 1 << 2, /* some members may leave before the last has come */
};

/* One collective call. `number` is the same on all its members. */
struct instance_row {
    uint64_t site, number, members, flags;
    uint64_t blocked_ns, overlapped_ns; /* the latter: between a nonblocking call and its wait */
    uint64_t work_us;                   /* outside MPI since the communicator's last collective */
    uint64_t ended_ms;
};

/* An OpenMP parallel construct. Times other than time_ns are summed over its threads. */
struct parallel_row {
    uint64_t region;
    uint64_t address_kind, module, offset;
    uint64_t threads; /* the largest team */
    uint64_t calls, time_ns, team_ns, wait_ns;
    uint64_t gain_ns; /* of elapsed time: the wait, divided by the size of the team */
    uint64_t mpi_ns;  /* of the thread that started it */
};

/* Calls that found their object taken, or that always block. */
struct lock_row {
    uint64_t region;
    uint64_t address_kind, module, offset;
    uint64_t object_module, object_offset; /* with module 0, the object's address */
    uint64_t calls, wait_ns;
    const char *function;
};

struct concurrency_row {
    uint64_t threads, time_ns;
};

/* A hardware thread of the host. Numbers other than `cpu` are hwloc's logical ones. Each host's
 * rows are a record of their own. */
struct topology_row {
    uint64_t cpu, core, cache, numa_node, package, cache_bytes;
    uint64_t is_allowed; /* to this job */
    const char *host;
};

/* A piece of one thread's trace is a record of its own, with just these two tables. */
struct chunk_row {
    uint64_t process, thread, sequence; /* `process` as process_row_identity() gives it */
    uint64_t start_ns, region;          /* the thread's time and region before the first event */
    uint64_t piece, file;               /* its number within the process, and its file's */
};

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
    TRACE_COLLECTIVE, /* id: this rank's place in the group; a: the group; b: 1 more than the root
                       */
    TRACE_BYTES,      /* a: sent; b: received */
};

struct trace_event_row {
    uint64_t kind, id, a, b;
};

static inline bool trace_kind_has_time(uint64_t kind)
{
    return kind <= TRACE_OVERLAP_END;
}

static inline uint64_t process_row_identity(const struct process_row *process)
{
    uint64_t birth[] = {process->pid, process->started_ns};
    return hash_bytes(hash_text(process->host), birth, sizeof birth);
}

/* Only in a merged file's last record. Code that was inlined has one row for each level, the
 * innermost first. */
struct symbol_row {
    uint64_t module, address_kind, offset, line;
    const char *callee; /* for a tail call: the function jumped to */
    const char *function, *file;
    const char *gap; /* why its debug information could not be read */
};

/* Likewise. */
struct merge_row {
    uint64_t records, damaged_files;
    uint64_t job_had_ended; /* so a process whose record does not end was killed */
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
    SECTION_POSITIONS,
    SECTION_SWITCHES,
    SECTION_MARKS,
    SECTION_SLICES,
    SECTION_SLICE_SUMS,
    SECTION_BLOCKED,
    SECTION_INSTANCES,
    SECTION_PARALLEL,
    SECTION_LOCKS,
    SECTION_CONCURRENCY,
    SECTION_TOPOLOGY,
    SECTION_CHUNK,
    SECTION_TRACE,
    SECTION_SYMBOLS,
    SECTION_MERGE,
    SECTION_COUNT,
};

/* Which tables of a record are wanted, as in {.sites = true, .calls = true}. */
struct section_set {
    union {
        bool has[SECTION_COUNT];
        struct {
            bool process, notes, threads, regions, modules, sites, calls, peers, events, counts,
                frames, samples, positions, switches, marks, slices, slice_sums, blocked, instances,
                parallel, locks, concurrency, topology, chunk, trace, symbols, merge;
        };
    };
};

#define SECTIONS(...) ((struct section_set){__VA_ARGS__})

static inline struct section_set all_sections(void)
{
    struct section_set all;
    memset(all.has, true, sizeof all.has);
    return all;
}

static inline void sections_add(struct section_set *set, struct section_set more)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        set->has[section] |= more.has[section];
}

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
            ROWS_OF(struct position_row) positions;
            ROWS_OF(struct switch_row) switches;
            ROWS_OF(struct mark_row) marks;
            ROWS_OF(struct slice_row) slices;
            ROWS_OF(struct slice_sum_row) slice_sums;
            ROWS_OF(struct blocked_row) blocked;
            ROWS_OF(struct instance_row) instances;
            ROWS_OF(struct parallel_row) parallel;
            ROWS_OF(struct lock_row) locks;
            ROWS_OF(struct concurrency_row) concurrency;
            ROWS_OF(struct topology_row) topology;
            ROWS_OF(struct chunk_row) chunk;
            ROWS_OF(struct trace_event_row) trace;
            ROWS_OF(struct symbol_row) symbols;
            ROWS_OF(struct merge_row) merge;
        };
    };
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared */
#define FOR_ROWS(row, table)                                                                       \
    for (__typeof__(*(table).rows) *row = (table).rows; row && row < (table).rows + (table).count; \
         row++)

#define KEEP_ROWS(row, table, condition)          \
    do {                                          \
        size_t rows_kept = 0;                     \
        FOR_ROWS (row, table)                     \
            if (condition)                        \
                (table).rows[rows_kept++] = *row; \
        (table).count = rows_kept;                \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint64_t size_class_max_bytes(uint64_t size_class)
{
    return size_class < 2 ? 0 : UINT64_C(1) << (size_class - 2);
}

#endif
