#include "src/runtime/sources/counters/events.h"

#include <errno.h>
#include <pthread.h>

#include "src/common/text.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/notes.h"

struct events events = {
    .count = OS_EVENTS,
    .list =
        {
            [EVENT_CPU_TIME] = {"cpu-time"},
            [EVENT_WORKING_TIME] = {"working-time"},
            [EVENT_PAGE_FAULTS] = {"page-faults"},
            [EVENT_CONTEXT_SWITCHES] = {"context-switches"},
        },
};

static struct event_set *set_for(struct event_sets *sets, int component)
{
    for (size_t i = 0; i < sets->count; i++)
        if (sets->list[i].component == component)
            return &sets->list[i];
    if (sets->count == COMPONENTS_MAX)
        return NULL;
    struct event_set *set = &sets->list[sets->count];
    *set = (struct event_set){.handle = PAPI_NO_SET, .component = component};
    if (papi.create_eventset(&set->handle) != PAPI_SUCCEEDED)
        return NULL;
    sets->count++;
    if (events.are_multiplexed && component == PAPI_CPU_COMPONENT)
        papi_multiplex(set->handle);
    return set;
}

static const char *add_event(struct event_sets *sets, size_t event)
{
    if (PEEK(events.papi_is_given_up))
        return "the program uses PAPI itself";
    struct event_set *set = set_for(sets, events.list[event].component);
    if (!set)
        return "PAPI could not make another event set";
    errno = 0;
    descriptors_are_for_papi = true;
    int status = papi.add_event(set->handle, events.list[event].code);
    descriptors_are_for_papi = false;
    if (status != PAPI_SUCCEEDED)
        return errno == EMFILE ? "the program needs the remaining file descriptors"
                               : papi_explain_refusal(status);
    set->events[set->size++] = (uint8_t)event;
    return NULL;
}

/* Leaves in `reasons` why each event that was wanted is not running. */
static void open_sets(struct event_sets *sets, const char *reasons[EVENTS_MAX])
{
    sets->count = 0;
    POKE(sets->unread, 0);
    for (size_t event = OS_EVENTS; event < events.count; event++)
        reasons[event] = events.list[event].missing_because ? NULL : add_event(sets, event);
    for (struct event_set *set = sets->list; set < sets->list + sets->count; set++) {
        int status = set->size ? papi.start(set->handle) : PAPI_SUCCEEDED;
        while (status != PAPI_SUCCEEDED && set->size > 0)
            reasons[set->events[--set->size]] = papi.strerror(status);
    }
}

void events_open(struct event_sets *sets)
{
    const char *reasons[EVENTS_MAX] = {0};
    open_sets(sets, reasons);
    for (size_t event = OS_EVENTS; event < events.count; event++)
        if (reasons[event]) {
            POKE(sets->unread, sets->unread | EVENT_BIT(event));
            note_add("%s was not counted on some threads: %s.", events.list[event].name,
                     reasons[event]);
        }
}

static void read_sets(struct event_sets *sets, uint64_t values[EVENTS_MAX])
{
    for (struct event_set *set = sets->list; set < sets->list + sets->count; set++) {
        long long read[PAPI_EVENTS_MAX];
        bool failed = PEEK(events.papi_is_given_up) ||
                      (set->size && papi.read(set->handle, read) != PAPI_SUCCEEDED);
        for (size_t i = 0; i < set->size; i++) {
            struct event *event = &events.list[set->events[i]];
            if (failed) {
                POKE(sets->unread, sets->unread | EVENT_BIT(set->events[i]));
            } else if (!PEEK(event->awaits_registration) || read[i] != -1) {
                POKE(event->awaits_registration, false);
                values[set->events[i]] = (uint64_t)read[i];
            }
        }
    }
}

/* PAPI may call read, where a thread can be cancelled. */
void events_read(struct event_sets *sets, uint64_t cpu_ns, uint64_t values[EVENTS_MAX])
{
    os_events_read_self(cpu_ns, values);
    if (!sets->count)
        return;
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    read_sets(sets, values);
    pthread_setcancelstate(cancellation, NULL);
}

static void close_sets(struct event_sets *sets)
{
    for (struct event_set *set = sets->list; set < sets->list + sets->count; set++) {
        long long ignored[PAPI_EVENTS_MAX];
        if (set->size)
            papi.stop(set->handle, ignored);
        papi.cleanup_eventset(set->handle);
        papi.destroy_eventset(&set->handle);
    }
    sets->count = 0;
}

void events_close(struct event_sets *sets)
{
    if (PEEK(events.papi_is_given_up) || !sets->count)
        return;
    close_sets(sets);
    papi.unregister_thread();
}

/* The thread stays registered: without that, PAPI crashes in its next look-up of a name. */
void events_try(const char *reasons[EVENTS_MAX])
{
    struct event_sets trial;
    open_sets(&trial, reasons);
    close_sets(&trial);
}

const char *event_why_missing(size_t event)
{
    if (event >= OS_EVENTS && PEEK(events.papi_is_given_up))
        return "the program uses PAPI itself";
    if (!events.list[event].missing_because && PEEK(events.list[event].awaits_registration))
        return "the program never registered it";
    return events.list[event].missing_because;
}

/* Any call of PAPI's in a forked child would stop its parent's counters. */
void events_forget_in_child(void)
{
    events.count = OS_EVENTS;
    events.of_work = 0;
    events.papi_is_given_up = true;
}

void events_give_up_papi(struct event_sets *sets)
{
    if (!papi.read || PEEK(events.papi_is_given_up))
        return;
    if (sets)
        events_close(sets);
    POKE(events.papi_is_given_up, true);
    papi.shutdown();
}
