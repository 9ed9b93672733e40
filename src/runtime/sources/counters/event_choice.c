/* Decides which events to count: those asked for, or else the most useful that fit. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "src/common/metrics.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/sources/counters/events.h"

static bool is_chosen(const char *name)
{
    for (size_t event = 0; event < events.count; event++)
        if (strcmp(events.list[event].name, name) == 0)
            return true;
    return false;
}

static void choose(const char *name)
{
    if (events.count == EVENTS_MAX || is_chosen(name))
        return;
    struct event *event = &events.list[events.count++];
    *event = (struct event){.awaits_registration = starts_with(name, "sde:::")};
    text_copy(event->name, sizeof event->name, name);
    event->missing_because = events.papi_problem
                                 ? events.papi_problem
                                 : papi_look_up(name, &event->code, &event->component);
}

static void choose_formula(const char *formula)
{
    char name[METRIC_WORD_MAX];
    while (metric_next_event(&formula, name))
        choose(name);
}

static bool host_has_all_of(const char *formula)
{
    char name[METRIC_WORD_MAX];
    while (metric_next_event(&formula, name))
        for (size_t event = OS_EVENTS; event < events.count; event++)
            if (strcmp(events.list[event].name, name) == 0 && events.list[event].missing_because)
                return false;
    return true;
}

/* Whether the events from that one on can be counted together with the earlier ones. */
static bool fit_from(size_t first)
{
    const char *reasons[EVENTS_MAX] = {0};
    if (first < events.count)
        events_try(reasons);
    for (size_t event = first; event < events.count; event++)
        if (reasons[event])
            return false;
    return true;
}

/* Leaves the formula's events chosen only if the host has them all, and, if asked, room for them.
 */
static bool try_formula(const char *formula, bool must_fit)
{
    size_t before = events.count;
    choose_formula(formula);
    if (host_has_all_of(formula) && (!must_fit || fit_from(before)))
        return true;
    events.count = before;
    return false;
}

static bool choose_metric(const struct metric *metric, bool must_fit)
{
    for (const char *const *formula = metric->formulas; *formula; formula++)
        if (try_formula(*formula, must_fit))
            return true;
    return false;
}

static void choose_listed(const char *list)
{
    char name[PAPI_NAME_MAX];
    while (text_next_item(&list, name, sizeof name)) {
        bool is_group = false;
        for (const struct metric *metric = metrics; metric->name; metric++) {
            is_group |= metric_is_in(metric, name);
            if (metric_is_in(metric, name) && !choose_metric(metric, false))
                choose_formula(metric->formulas[0]);
        }
        if (!is_group)
            choose(name);
    }
}

/* Marks the events that cannot be counted. Those that only lack room share the counters in turn. */
static void settle(bool may_multiplex)
{
    const char *reasons[EVENTS_MAX] = {0};
    events_try(reasons);
    for (size_t event = OS_EVENTS; event < events.count && may_multiplex; event++)
        events.are_multiplexed |= reasons[event] == papi_no_room;
    if (events.are_multiplexed)
        events_try(reasons);
    for (size_t event = OS_EVENTS; event < events.count; event++) {
        if (reasons[event])
            events.list[event].missing_because = reasons[event];
        if (!events.list[event].missing_because &&
            events.list[event].component == PAPI_CPU_COMPONENT)
            events.of_work |= EVENT_BIT(event) | EVENT_BIT(EVENT_WORKING_TIME);
    }
}

static void choose_by_default(void)
{
    choose("PAPI_TOT_CYC");
    choose("PAPI_TOT_INS");
    settle(false);
    bool has_counters = events.of_work != 0;
    for (const struct metric *metric = metrics; metric->name && has_counters; metric++)
        choose_metric(metric, true);
}

static const char *start_papi(void)
{
    enum { FEWEST_DESCRIPTORS = 16 };
    /* Sharing one copy would give the program PAPI_EISRUN, and us a crash after its shutdown. */
    if (papi_is_loaded())
        return "the program uses PAPI itself";
    if (checkers.watches_libraries)
        return "the program's sanitizer would report on PAPI's code";
    /* Its libraries exit if they cannot open a file. */
    if (sysconf(_SC_OPEN_MAX) < FEWEST_DESCRIPTORS)
        return "too few files may be open";
    const char *problem = papi_load();
    if (!problem && papi.thread_init(pthread_self) != PAPI_SUCCEEDED)
        return "PAPI has no support for threads";
    return problem;
}

static void announce_missing(void)
{
    char text[MESSAGE_MAX] = "";
    size_t used = 0;
    for (size_t event = OS_EVENTS; event < events.count && used < sizeof text; event++)
        if (events.list[event].missing_because)
            used += (size_t)snprintf(text + used, sizeof text - used, "%scannot count %s: %s",
                                     used ? "; " : "", events.list[event].name,
                                     events.list[event].missing_because);
    if (used)
        place_say(text);
}

void events_choose(void)
{
    if (!settings.events &&
        (settings.collect == COLLECT_HOTSPOTS || settings.collect == COLLECT_ADVANCED_HOTSPOTS))
        return;
    events.papi_problem = start_papi();
    if (settings.events)
        choose_listed(settings.events);
    else
        choose_by_default();
    settle(settings.events != NULL);
    if (settings.events)
        announce_missing();
}
