#include "src/runtime/sources/counters/events.h"

#include <errno.h>
#include <pthread.h>

#include "src/common/text.h"
#include "src/runtime/base/notes.h"

struct event events[EVENTS_MAX] = {
    [EVENT_CPU_TIME] = {"cpu-time"},
    [EVENT_WORKING_TIME] = {"working-time"},
    [EVENT_PAGE_FAULTS] = {"page-faults"},
    [EVENT_CONTEXT_SWITCHES] = {"context-switches"},
};
size_t event_count = OS_EVENTS;
uint64_t events_of_work;
bool events_are_multiplexed;
THREAD_LOCAL bool events_are_being_opened;

static bool papi_is_given_up;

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
    if (events_are_multiplexed && component == PAPI_CPU_COMPONENT)
        papi_multiplex(set->handle);
    return set;
}

static const char *add_event(struct event_sources *sources, size_t event)
{
    if (PEEK(papi_is_given_up))
        return "the program uses PAPI itself";
    struct event_set *set = set_for(sources, events[event].component);
    if (!set)
        return "PAPI could not make another event set";
    errno = 0;
    events_are_being_opened = true;
    int status = papi.add_event(set->handle, events[event].code);
    events_are_being_opened = false;
    if (status != PAPI_SUCCEEDED)
        return errno == EMFILE ? "the program needs the remaining file descriptors"
                               : papi_explain_refusal(status);
    set->events[set->size++] = (uint8_t)event;
    return NULL;
}

/* Leaves in `reasons` why each event that was wanted is not running. */
static void open_sources(struct event_sources *sources, const char *reasons[EVENTS_MAX])
{
    sources->set_count = 0;
    POKE(sources->unread, 0);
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
            POKE(sources->unread, sources->unread | EVENT_BIT(event));
            note_add("%s was not counted on some threads: %s.", events[event].name, reasons[event]);
        }
}

static void read_sets(struct event_sources *sources, uint64_t values[EVENTS_MAX])
{
    for (struct event_set *set = sources->sets; set < sources->sets + sources->set_count; set++) {
        long long read[PAPI_EVENTS_MAX];
        bool failed =
            PEEK(papi_is_given_up) || (set->size && papi.read(set->handle, read) != PAPI_SUCCEEDED);
        for (size_t i = 0; i < set->size; i++) {
            struct event *event = &events[set->events[i]];
            if (failed) {
                POKE(sources->unread, sources->unread | EVENT_BIT(set->events[i]));
            } else if (!PEEK(event->awaits_registration) || read[i] != -1) {
                POKE(event->awaits_registration, false);
                values[set->events[i]] = (uint64_t)read[i];
            }
        }
    }
}

/* PAPI may call read, where a thread can be cancelled. */
void events_read(struct event_sources *sources, uint64_t values[EVENTS_MAX])
{
    os_events_read_self(values);
    if (!sources->set_count)
        return;
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    read_sets(sources, values);
    pthread_setcancelstate(cancellation, NULL);
}

static void close_sets(struct event_sources *sources)
{
    for (struct event_set *set = sources->sets; set < sources->sets + sources->set_count; set++) {
        long long ignored[PAPI_EVENTS_MAX];
        if (set->size)
            papi.stop(set->handle, ignored);
        papi.cleanup_eventset(set->handle);
        papi.destroy_eventset(&set->handle);
    }
    sources->set_count = 0;
}

void events_close(struct event_sources *sources)
{
    if (PEEK(papi_is_given_up) || !sources->set_count)
        return;
    close_sets(sources);
    papi.unregister_thread();
}

/* The thread stays registered: without that, PAPI crashes in its next look-up of a name. */
void events_try(const char *reasons[EVENTS_MAX])
{
    struct event_sources trial;
    open_sources(&trial, reasons);
    close_sets(&trial);
}

const char *event_why_missing(size_t event)
{
    if (event >= OS_EVENTS && PEEK(papi_is_given_up))
        return "the program uses PAPI itself";
    if (!events[event].missing_because && PEEK(events[event].awaits_registration))
        return "the program never registered it";
    return events[event].missing_because;
}

/* Any call of PAPI's in a forked child would stop its parent's counters. */
void events_forget_in_child(void)
{
    event_count = OS_EVENTS;
    events_of_work = 0;
    papi_is_given_up = true;
}

void events_give_up_papi(struct event_sources *sources)
{
    if (!papi.read || PEEK(papi_is_given_up))
        return;
    if (sources)
        events_close(sources);
    POKE(papi_is_given_up, true);
    papi.shutdown();
}
