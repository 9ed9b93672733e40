/* The layout of a result folder, and how ranks that cannot talk agree on one run's place in it.
 * docs/file-format.md describes both. Functions return false with errno set. */
#ifndef HPCPROF_FORMAT_RUN_FOLDER_H
#define HPCPROF_FORMAT_RUN_FOLDER_H

#include "src/common/files.h"
#include "src/common/job.h"

#define RUN_MARKER "run.id"
#define RUN_MERGED_FILE "merged.hpcprof"
#define RUN_FILE_SUFFIX ".hpcprof"
#define RUN_EMPTIED ".rank-files-removed"
#define RUN_COMMANDS "commands"
#define RUN_TRACE_SUFFIX ".trace"
#define RUN_PENDING_SUFFIX ".pending"
#define RUN_CHILDREN_SUFFIX ".children"
#define RUN_LEDGER_SUFFIX ".ledger"
#define RUN_REFUSED_SUFFIX ".refused"
#define RUN_PROCESS_INFIX "-process-"
#define RUN_TOPOLOGY_SUFFIX ".topology"
#define RUN_HOSTS_PREFIX "hosts-"
#define RUN_GROUP_PREFIX "ranks-"

enum { RANKS_PER_FOLDER = 2048, RUN_SLOT_TEXT_MAX = PATH_MAX + 128 };

/* One rank's place in a run. */
struct run_slot {
    char folder[PATH_MAX];
    uint64_t run_id;
    uint64_t started_ns; /* of the run, since the epoch */
    unsigned long rank, size;
    bool created; /* this process made the folder; true for one rank of the job */
};

/* Finds or creates the job's run under `result_dir` and reserves the rank's place in it. A place
 * that is already taken means another launch, which gets a new folder. `name` may be NULL. */
bool run_slot_reserve(struct run_slot *slot, const char *result_dir, const char *name,
                      const struct job *job);

/* Prints the job's one line. `shown` is the folder as the user would type it. */
void run_slot_announce(const char *shown);

/* The rank's file with this suffix. */
bool run_slot_path(const struct run_slot *slot, const char *suffix, char path[PATH_MAX]);

/* Turns the reservation into the rank's file, named in `path`. One process succeeds. */
bool run_slot_take(const struct run_slot *slot, char path[PATH_MAX]);

/* Names a new file for a further process of the rank, such as a step of its script. */
bool run_slot_add_process(const struct run_slot *slot, char path[PATH_MAX]);

/* Passes the slot to the programs that this process starts, and reads it there. */
void run_slot_export(const struct run_slot *slot);
bool run_slot_import(struct run_slot *slot);

/* What it passes, as NAME=value. */
void run_slot_describe(const struct run_slot *slot, char *text, size_t size);

bool run_marker_read(const char *folder, uint64_t *run_id, uint64_t *started_ns);

#endif
