#include "src/launcher/combinations.h"

#include "src/common/choices.h"
#include "src/common/text.h"
#include "src/format/record.h"
#include "src/launcher/refusal.h"

/* No record fits in less, since one that is being replaced is on disk twice. */
#define LEAST_MB_PER_RANK 0.001

static void check_control(const struct option_parser *parser, char **operands)
{
    for (const struct option_spec *spec = parser->specs; spec->name; spec++)
        if (option_was_given(parser, spec->name) &&
            choice_find("command|result-dir|name", spec->name, strlen(spec->name)) < 0)
            refuse(EXIT_USAGE,
                   "--command controls a run that has already started, so it does not go with "
                   "--%s; it takes --result-dir and --name",
                   spec->name);
    if (operands[0] && (operands[1] || option_was_given(parser, "result-dir")))
        refuse(EXIT_USAGE,
               "--command starts no program and takes one result folder, so '%s' is "
               "a word too many",
               operands[operands[1] != NULL]);
}

static void check_sampling(const struct settings *settings)
{
    bool has_interval = settings->sampling_interval_ms > 0;
    if (settings->collect == COLLECT_COUNTING && (has_interval || settings->sample_event))
        refuse(EXIT_USAGE, "--collect counting takes no samples, so it does not go with %s",
               has_interval ? "--sampling-interval" : "--sample-event");
    /* Only cycles without a period are sampled by time. */
    if (has_interval && settings->sample_event && settings->sample_on.period)
        refuse(EXIT_USAGE,
               "--sample-event %s samples by a count of events, so it does not go with "
               "--sampling-interval; NAME@PERIOD sets the count",
               settings->sample_event);
}

static void check_timers(const struct settings *settings, const struct option_parser *parser)
{
    if (settings->duration_s > 0 && settings->resume_after_s >= settings->duration_s)
        refuse(EXIT_USAGE,
               "--duration (%g s) must be later than --resume-after (%g s), or nothing is "
               "measured: both count from the start",
               settings->duration_s, settings->resume_after_s);
    if (settings->start_paused && option_was_given(parser, "resume-after") &&
        settings->resume_after_s == 0)
        refuse(EXIT_USAGE, "--start-paused waits for a resume, and --resume-after 0 does not "
                           "wait; give one of them");
}

/* Whether the region of this name or path lies within the other, or is it. */
static bool is_within(const char *region, const char *outer)
{
    size_t length = strlen(outer);
    bool may_be_anywhere = !strchr(outer, '/');
    for (const char *at = region; *at; at++) {
        bool starts_name = at == region || (may_be_anywhere && at[-1] == '/' &&
                                            (at - region < 2 || at[-2] != '\\'));
        if (starts_name && strncmp(at, outer, length) == 0 && (!at[length] || at[length] == '/'))
            return true;
    }
    return false;
}

static void check_regions(const struct settings *settings)
{
    char wanted[LIMIT_NAME_BYTES + 1], skipped[LIMIT_NAME_BYTES + 1];
    for (const char *only = settings->only_regions;
         only && text_next_item(&only, wanted, sizeof wanted);)
        for (const char *skip = settings->skip_regions;
             skip && text_next_item(&skip, skipped, sizeof skipped);)
            if (is_within(wanted, skipped))
                refuse(EXIT_USAGE,
                       "--skip-region '%.200s' leaves nothing of --only-region '%.200s' to measure",
                       skipped, wanted);
}

static void check_data_limit(const struct settings *settings)
{
    unsigned long ranks = settings->repeat ? (unsigned long)settings->repeat : LARGER(job.size, 1);
    if (settings->data_limit_mb > 0 && settings->data_limit_mb < LEAST_MB_PER_RANK * (double)ranks)
        refuse(EXIT_USAGE,
               "--data-limit %g MB has no room for a result: each rank needs %g MB at the very "
               "least, and there %s %lu",
               settings->data_limit_mb, LEAST_MB_PER_RANK, ranks == 1 ? "is" : "are", ranks);
}

void combinations_check(const struct settings *settings, const struct option_parser *parser,
                        char **operands)
{
    if (settings->command >= 0)
        check_control(parser, operands);
    if (settings->repeat && job.size > 1)
        refuse(EXIT_USAGE,
               "--repeat is for a program without MPI; start hpcprof without a launcher");
    check_sampling(settings);
    check_timers(settings, parser);
    check_regions(settings);
    check_data_limit(settings);
}
