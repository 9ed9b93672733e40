#include "src/launcher/event_check.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "src/common/message.h"
#include "src/common/metrics.h"
#include "src/common/papi_library.h"
#include "src/launcher/refusal.h"

static bool is_os_event(char *name, struct suggestions *suggestions)
{
    static const char *const names[] = {"cpu-time", "page-faults", "context-switches"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        suggestions_offer(suggestions, names[i]);
        if (strcasecmp(name, names[i]) == 0)
            return memcpy(name, names[i], strlen(name)) != NULL;
    }
    return false;
}

static bool is_group(const char *name, struct suggestions *suggestions)
{
    for (const struct metric *metric = metrics; metric->name; metric++) {
        if (metric_is_in(metric, name))
            return true;
        suggestions_offer(suggestions, metric->group);
    }
    return false;
}

static __attribute__((noreturn)) void refuse_unknown(const struct suggestions *suggestions)
{
    char nearest[MESSAGE_MAX];
    suggestions_format(suggestions, nearest, sizeof nearest);
    refuse(EXIT_USAGE, "unknown event '%s'; did you mean %s?", suggestions->typed, nearest);
}

const char *event_check(const char *list)
{
    static char checked[PAPI_EVENTS_MAX * (PAPI_NAME_MAX + 1)];
    bool can_check = !papi_load();
    char name[PAPI_NAME_MAX + 1];
    for (size_t count = 0, used = 0; text_next_item(&list, name, sizeof name); count++) {
        if (count == PAPI_EVENTS_MAX || strlen(name) >= PAPI_NAME_MAX)
            refuse(EXIT_USAGE, "--events takes at most %d names, of at most %d characters each",
                   PAPI_EVENTS_MAX, PAPI_NAME_MAX - 1);
        struct suggestions suggestions = {.typed = name};
        if (!is_os_event(name, &suggestions) && !is_group(name, &suggestions) && can_check &&
            !papi_recognises(name, &suggestions))
            refuse_unknown(&suggestions);
        used += (size_t)snprintf(checked + used, sizeof checked - used, "%s,", name);
    }
    if (!*checked)
        refuse(EXIT_USAGE, "--events needs at least one name");
    return checked;
}

/* Events that the kernel has on any CPU need no PAPI, under perf's name or under PAPI's. */
static bool find_generic(const char *name, struct suggestions *suggestions,
                         struct perf_event *event)
{
    static const struct {
        const char *names[3];
        struct perf_event event;
    } generic[] = {
        {{"cycles", "PAPI_TOT_CYC", "perf::CYCLES"},
         {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES}},
        {{"instructions", "PAPI_TOT_INS", "perf::INSTRUCTIONS"},
         {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0, 5000011}},
        {{"cache-misses", "perf::CACHE-MISSES"},
         {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 0, 10007}},
        {{"branch-misses", "perf::BRANCH-MISSES"},
         {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 0, 10007}},
        {{"page-faults", "perf::PAGE-FAULTS"},
         {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0, 17}},
        {{"task-clock", "perf::TASK-CLOCK"},
         {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 0, 1000003}},
    };
    for (size_t i = 0; i < COUNT_OF(generic); i++)
        for (size_t j = 0; j < COUNT_OF(generic[i].names) && generic[i].names[j]; j++) {
            suggestions_offer(suggestions, generic[i].names[j]);
            *event = generic[i].event;
            if (strcasecmp(name, generic[i].names[j]) == 0)
                return true;
        }
    return false;
}

struct perf_event event_check_for_sampling(const char *name_and_period)
{
    enum { USUAL_PERIOD = 1000003, NO_SUCH_TYPE = INT32_MAX };
    char name[PAPI_NAME_MAX];
    text_copy(name, sizeof name, name_and_period);
    char *at = strrchr(name, '@'), *end = NULL;
    double period = at ? strtod(text_trim(at + 1), &end) : 0;
    if (at && (*end || !(period >= 1 && period <= 1e15)))
        refuse(EXIT_USAGE, "--sample-event takes a period from 1 to 1e15 after the '@', not '%s'",
               at + 1);
    if (at)
        *at = '\0';
    struct suggestions suggestions = {.typed = text_trim(name)};
    struct perf_event event;
    if (!find_generic(name, &suggestions, &event)) {
        bool has_papi = !papi_load();
        if (!has_papi || !papi_recognises(name, &suggestions))
            refuse_unknown(&suggestions);
        if (!papi_encode(name, &event))
            event.type = NO_SUCH_TYPE;
        event.period = USUAL_PERIOD;
    }
    event.period = at ? (uint64_t)period : event.period;
    return event;
}
