#include "src/common/settings.h"

#include <ctype.h>
#include <stdlib.h>

#define AT(field) offsetof(struct settings, field)

const struct option_spec settings_options[] = {
    {"result-dir", "ro", OPTION_TEXT, AT(result_dir), "DIR", "where runs go; default: results"},
    {"name", NULL, OPTION_TEXT, AT(name), "NAME",
     "the run's folder; default: from the batch job, else the start time"},
    {"collect", NULL, OPTION_CHOICE, AT(collect),
     "hpc-performance|hotspots|advanced-hotspots|counting",
     "what to measure; default: hpc-performance"},
    {"start-paused", NULL, OPTION_FLAG, AT(start_paused), NULL,
     "collect nothing until the first resume"},
    {"only-region", NULL, OPTION_LIST, AT(only_regions), "LIST",
     "collect only inside these regions"},
    {"skip-region", NULL, OPTION_LIST, AT(skip_regions), "LIST",
     "never collect inside these regions"},
    {"pcontrol", NULL, OPTION_CHOICE, AT(pcontrol), "all|main|off",
     "obey everyone's MPI_Pcontrol calls (default), the executable's, or none"},
    {"runtime-domains", NULL, OPTION_FLAG, AT(runtime_domains), NULL,
     "also record the ITT tasks and frames of libomp and TBB"},
    {"events", NULL, OPTION_LIST, AT(events), "LIST",
     "PAPI events, read exactly at every region boundary"},
    {"help", "h", OPTION_FLAG, AT(help), NULL, "print this text"},
    {"version", NULL, OPTION_FLAG, AT(version), NULL, "print the version"},
    {0},
};

enum {
    VARIABLE_MAX = 64
};

static void name_variable(char variable[VARIABLE_MAX], const struct option_spec *spec)
{
    snprintf(variable, VARIABLE_MAX, "HPCPROF_OPTION_%s", spec->name);
    for (char *letter = variable; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
}

static bool holds_text(const struct option_spec *spec)
{
    return spec->type == OPTION_TEXT || spec->type == OPTION_LIST;
}

static size_t value_size(const struct option_spec *spec)
{
    return spec->type == OPTION_FLAG     ? sizeof(bool)
           : spec->type == OPTION_CHOICE ? sizeof(int)
                                         : sizeof(uint64_t);
}

/* Values other than text travel as their bits, which no locale can misread. */
void settings_export(const struct settings *settings)
{
    for (const struct option_spec *spec = settings_options; spec->name; spec++) {
        const void *value = (const char *)settings + spec->offset;
        char variable[VARIABLE_MAX], digits[32];
        unsigned long long bits = 0;
        memcpy(&bits, value, value_size(spec));
        snprintf(digits, sizeof digits, "%llx", bits);
        name_variable(variable, spec);
        if (bits)
            setenv(variable, holds_text(spec) ? *(const char *const *)value : digits, 1);
        else
            unsetenv(variable);
    }
}

void settings_import(struct settings *settings)
{
    for (const struct option_spec *spec = settings_options; spec->name; spec++) {
        void *value = (char *)settings + spec->offset;
        char variable[VARIABLE_MAX];
        name_variable(variable, spec);
        const char *text = getenv(variable);
        if (text && holds_text(spec)) {
            *(const char **)value = strdup(text);
        } else if (text) {
            unsigned long long bits = strtoull(text, NULL, 16);
            memcpy(value, &bits, value_size(spec));
        }
    }
}
