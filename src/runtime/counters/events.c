#include "src/runtime/counters/events.h"

#include <pthread.h>
#include <stdio.h>

#include "src/common/text.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/process.h"

#define DEFAULT_EVENTS "PAPI_TOT_CYC,PAPI_TOT_INS"

struct event events[EVENTS_MAX] = {
    [EVENT_CPU_TIME] = {"cpu-time"},
    [EVENT_PAGE_FAULTS] = {"page-faults"},
    [EVENT_CONTEXT_SWITCHES] = {"context-switches"},
};
size_t event_count = OS_EVENTS;

static struct event_set *set_for(struct event_sources *sources, int component)
{
    for (size_t i = 0; i < sources->set_count; i++)
        if (sources->sets[i].component == component)
            return &sources->sets[i];
    if (sources->set_count == COMPONENTS_MAX)
        return NULL;
    struct event_set *set = &sources->sets[sources->set_count];
    *set = (struct event_set){.handle = PAPI_NO_SET, .component = component};
    if (papi.create_eventset(&set->handle) != PAPI_SUCCEEDED)
        return NULL;
    sources->set_count++;
    return set;
}

static const char *add_event(struct event_sources *sources, size_t event)
{
    if (!descriptors_are_plentiful())
        return "the program needs the remaining file descriptors";
    struct event_set *set = set_for(sources, events[event].component);
    if (!set)
        return "PAPI could not make another event set";
    int status = papi.add_event(set->handle, events[event].code);
    if (status != PAPI_SUCCEEDED)
        return papi_explain_refusal(status);
    set->events[set->size++] = (uint8_t)event;
    return NULL;
}

/* Leaves in `reasons` why each event that was wanted is not running. */
static void open_sources(struct event_sources *sources, const char *reasons[EVENTS_MAX])
{
    *sources = (struct event_sources){0};
    for (size_t event = OS_EVENTS; event < event_count; event++)
        reasons[event] = events[event].missing_because ? NULL : add_event(sources, event);
    for (struct event_set *set = sources->sets; set < sources->sets + sources->set_count; set++) {
        int status = set->size ? papi.start(set->handle) : PAPI_SUCCEEDED;
        while (status != PAPI_SUCCEEDED && set->size > 0)
            reasons[set->events[--set->size]] = papi.strerror(status);
    }
}

void events_open(struct event_sources *sources)
{
    const char *reasons[EVENTS_MAX] = {0};
    open_sources(sources, reasons);
    for (size_t event = OS_EVENTS; event < event_count; event++)
        if (reasons[event]) {
            sources->unread |= EVENT_BIT(event);
            note_add("%s was not counted on some threads: %s.", events[event].name, reasons[event]);
        }
}

void events_read(struct event_sources *sources, uint64_t values[EVENTS_MAX])
{
    os_events_read_self(values);
    for (struct event_set *set = sources->sets; set < sources->sets + sources->set_count; set++) {
        long long read[PAPI_EVENTS_MAX];
        bool failed = set->size && papi.read(set->handle, read) != PAPI_SUCCEEDED;
        for (size_t i = 0; i < set->size; i++) {
            struct event *event = &events[set->events[i]];
            if (failed) {
                sources->unread |= EVENT_BIT(set->events[i]);
            } else if (!PEEK(event->awaits_registration) || read[i] != -1) {
                POKE(event->awaits_registration, false);
                values[set->events[i]] = (uint64_t)read[i];
            }
        }
    }
}

void events_close(struct event_sources *sources)
{
    for (struct event_set *set = sources->sets; set < sources->sets + sources->set_count; set++) {
        long long ignored[PAPI_EVENTS_MAX];
        if (set->size)
            papi.stop(set->handle, ignored);
        papi.cleanup_eventset(set->handle);
        papi.destroy_eventset(&set->handle);
    }
    if (sources->set_count)
        papi.unregister_thread();
    sources->set_count = 0;
}

static bool is_chosen(const char *name)
{
    for (size_t event = 0; event < event_count; event++)
        if (strcmp(events[event].name, name) == 0)
            return true;
    return false;
}

static void choose(const char *list)
{
    char name[PAPI_NAME_MAX];
    while (event_count < EVENTS_MAX && text_next_item(&list, name, sizeof name))
        if (!is_chosen(name))
            text_copy(events[event_count++].name, sizeof name, name);
}

static const char *start_papi(void)
{
    /* Sharing one copy would give the program PAPI_EISRUN, and us a crash after its shutdown. */
    if (papi_is_loaded())
        return "the program uses PAPI itself";
    const char *problem = papi_load();
    if (!problem && papi.thread_init(pthread_self) != PAPI_SUCCEEDED)
        return "PAPI has no support for threads";
    return problem;
}

static void announce_missing(void)
{
    char text[MESSAGE_MAX] = "";
    size_t used = 0;
    for (size_t event = OS_EVENTS; event < event_count && used < sizeof text; event++)
        if (events[event].missing_because)
            used += (size_t)snprintf(text + used, sizeof text - used, "%scannot count %s: %s",
                                     used ? "; " : "", events[event].name,
                                     events[event].missing_because);
    if (used)
        process_say(text);
}

void events_start(void)
{
    bool by_default =
        settings.collect != COLLECT_HOTSPOTS && settings.collect != COLLECT_ADVANCED_HOTSPOTS;
    choose(settings.events ? settings.events : by_default ? DEFAULT_EVENTS : "");
    if (event_count == OS_EVENTS)
        return;

    const char *problem = start_papi();
    for (struct event *event = events + OS_EVENTS; event < events + event_count; event++) {
        event->missing_because =
            problem ? problem : papi_look_up(event->name, &event->code, &event->component);
        event->awaits_registration = starts_with(event->name, "sde:::");
    }
    struct event_sources trial;
    const char *reasons[EVENTS_MAX] = {0};
    open_sources(&trial, reasons);
    events_close(&trial);
    for (size_t event = OS_EVENTS; event < event_count; event++)
        if (reasons[event])
            events[event].missing_because = reasons[event];
    if (settings.events)
        announce_missing();
}
