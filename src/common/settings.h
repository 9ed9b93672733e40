/* hpcprof's options, and their journey through the environment to the preloaded runtime. */
#ifndef HPCPROF_COMMON_SETTINGS_H
#define HPCPROF_COMMON_SETTINGS_H

#include "src/common/options.h"
#include "src/common/perf.h"

enum collect {
    COLLECT_HPC_PERFORMANCE,
    COLLECT_HOTSPOTS,
    COLLECT_ADVANCED_HOTSPOTS,
    COLLECT_COUNTING,
    COLLECT_THREADING, /* and its two other names, which follow it */
};

enum pcontrol {
    PCONTROL_ALL,
    PCONTROL_MAIN,
    PCONTROL_OFF,
};

struct settings {
    const char *result_dir;
    const char *name;
    int collect;
    bool start_paused;
    const char *only_regions;
    const char *skip_regions;
    int pcontrol;
    bool runtime_domains;
    const char *events;
    double sampling_interval_ms;
    const char *sample_event;
    int finalization_mode;
    long repeat;
    double resume_after_s, duration_s, ring_buffer_s;
    double checkpoint_interval_s, data_limit_mb; /* negative for the default */
    bool trace;
    int command; /* negative for none */
    bool check;
    bool help, version;

    uint64_t launched_ns; /* on the monotonic clock */
    struct perf_event
        sample_on; /* sample_event as the launcher resolved it; a period of 0 adapts */
};

/* What the launcher tells the runtime besides the options. */
#define ENV_LAUNCHED_PID "HPCPROF_LAUNCHED_PID"
#define ENV_JOB_KEY "HPCPROF_JOB_KEY"
#define ENV_TYPED_OPTIONS "HPCPROF_TYPED_OPTIONS"

/* What a process tells its children: a letter of each of these two kinds. */
#define ENV_LINEAGE "HPCPROF_LINEAGE"

enum parent {
    PARENT_SCRIPT = '-', /* only hpcprof and shells are above it */
    PARENT_PROGRAM = 'p',
    PARENT_SPAWNING_RANK = 's',
    PARENT_MPI_LIBRARY = 'm', /* it is one of MPI's own daemons */
};

enum parents_switch { SWITCH_UNTOUCHED = '-', SWITCH_PAUSED = 'p', SWITCH_RESUMED = 'r' };

extern const struct option_spec settings_options[];

/* Puts every option into the environment, replacing those of an outer hpcprof. */
void settings_export(const struct settings *settings);
/* Reads them back; false if they are not there. The texts are copies: a program may overwrite its
 * environment. */
bool settings_import(struct settings *settings);

#endif
