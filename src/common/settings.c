#include "src/common/settings.h"

#include <stdlib.h>

#define AT(field) offsetof(struct settings, field)

const struct option_spec settings_options[] = {
    {"result-dir", "ro", OPTION_TEXT, AT(result_dir), "DIR", "where runs go; default: results"},
    {"name", NULL, OPTION_TEXT, AT(name), "NAME",
     "the run's folder; default: from the batch job, else the start time"},
    {"collect", NULL, OPTION_CHOICE, AT(collect),
     "hpc-performance|hotspots|advanced-hotspots|counting|threading|concurrency|locksandwaits",
     "what to measure; default: hpc-performance"},
    {"start-paused", NULL, OPTION_FLAG, AT(start_paused), NULL,
     "collect nothing until the first resume"},
    {"only-region", NULL, OPTION_LIST, AT(only_regions), "LIST",
     "collect only inside these regions"},
    {"skip-region", NULL, OPTION_LIST, AT(skip_regions), "LIST",
     "never collect inside these regions"},
    {"pcontrol", NULL, OPTION_CHOICE, AT(pcontrol), "all|main|off",
     "obey everyone's MPI_Pcontrol calls (default), the executable's, or none"},
    {"resume-after", NULL, OPTION_NUMBER, AT(resume_after_s), "S",
     "start paused, and resume S seconds after the start", 0, 1e8, &quantity_seconds},
    {"duration", NULL, OPTION_NUMBER, AT(duration_s), "S",
     "stop collecting S seconds after the start", 0.001, 1e8, &quantity_seconds},
    {"runtime-domains", NULL, OPTION_FLAG, AT(runtime_domains), NULL,
     "also record the ITT tasks and frames of libomp and TBB"},
    {"events", NULL, OPTION_LIST, AT(events), "LIST",
     "PAPI events, read exactly at every region boundary"},
    {"sampling-interval", NULL, OPTION_NUMBER, AT(sampling_interval_ms), "MS",
     "a fixed interval between samples; default: adaptive", 0.01, 1000, &quantity_milliseconds},
    {"sample-event", NULL, OPTION_TEXT, AT(sample_event), "NAME[@PERIOD]",
     "sample on a counter's overflow instead of CPU time"},
    {"finalization-mode", NULL, OPTION_CHOICE, AT(finalization_mode), "full",
     "accepted for VTune's sake; no sample is ever left out"},
    {"trace", NULL, OPTION_FLAG, AT(trace), NULL,
     "also record each task, frame and MPI call with its times"},
    {"data-limit", NULL, OPTION_NUMBER, AT(data_limit_mb), "MB",
     "the most that all ranks keep on disk; 0: no limit. Default: 500", 0, 1e9,
     &quantity_megabytes},
    {"ring-buffer", NULL, OPTION_NUMBER, AT(ring_buffer_s), "S",
     "keep only the last S seconds of collection", 0.1, 1e8, &quantity_seconds},
    {"checkpoint-interval", NULL, OPTION_NUMBER, AT(checkpoint_interval_s), "S",
     "default: adaptive; 0: at the end only", 0, 1e8, &quantity_seconds},
    {"command", NULL, OPTION_CHOICE, AT(command), "pause|resume|stop|mark|status",
     "control the run going on in the result folder"},
    {"check", NULL, OPTION_FLAG, AT(check), NULL,
     "say what can be measured on this machine, and why the rest cannot"},
    {"repeat", NULL, OPTION_INTEGER, AT(repeat), "N",
     "run a program without MPI N times into one result", 1, 100000},
    {"help", "h", OPTION_FLAG, AT(help), NULL, "print this text"},
    {"version", NULL, OPTION_FLAG, AT(version), NULL, "print the version"},
    {0},
};

#define ENV_SETTINGS "HPCPROF_SETTINGS"

enum { VARIABLE_MAX = 64 };

static bool holds_text(const struct option_spec *spec)
{
    return spec->type == OPTION_TEXT || spec->type == OPTION_LIST;
}

static void name_variable(char variable[VARIABLE_MAX], const struct option_spec *spec)
{
    snprintf(variable, VARIABLE_MAX, ENV_SETTINGS "_%zu", (size_t)(spec - settings_options));
}

/* The struct travels as its bytes, which no locale can misread, and each text by itself. */
void settings_export(const struct settings *settings)
{
    char bytes[2 * sizeof *settings + 1], variable[VARIABLE_MAX];
    for (size_t i = 0; i < sizeof *settings; i++)
        snprintf(bytes + 2 * i, 3, "%02x", ((const unsigned char *)settings)[i]);
    setenv(ENV_SETTINGS, bytes, 1);
    for (const struct option_spec *spec = settings_options; spec->name; spec++) {
        const char *text =
            holds_text(spec) ? *(const char *const *)((const char *)settings + spec->offset) : NULL;
        name_variable(variable, spec);
        if (text)
            setenv(variable, text, 1);
        else
            unsetenv(variable);
    }
}

bool settings_import(struct settings *settings)
{
    const char *bytes = getenv(ENV_SETTINGS);
    if (!bytes || strlen(bytes) != 2 * sizeof *settings)
        return false;
    for (size_t i = 0; i < sizeof *settings; i++)
        ((unsigned char *)settings)[i] =
            (unsigned char)strtoul((char[]){bytes[2 * i], bytes[2 * i + 1], 0}, NULL, 16);
    for (const struct option_spec *spec = settings_options; spec->name; spec++) {
        char variable[VARIABLE_MAX];
        name_variable(variable, spec);
        const char *text = getenv(variable);
        if (holds_text(spec))
            *(const char **)((char *)settings + spec->offset) = text ? strdup(text) : NULL;
    }
    return settings->result_dir != NULL;
}
