#include "src/launcher/event_check.h"

#include <stdio.h>
#include <strings.h>

#include "src/common/message.h"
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
        if (!is_os_event(name, &suggestions) && can_check && !papi_recognises(name, &suggestions)) {
            char nearest[MESSAGE_MAX];
            suggestions_format(&suggestions, nearest, sizeof nearest);
            refuse(EXIT_USAGE, "unknown event '%s'; did you mean %s?", name, nearest);
        }
        used += (size_t)snprintf(checked + used, sizeof checked - used, "%s,", name);
    }
    if (!*checked)
        refuse(EXIT_USAGE, "--events needs at least one name");
    return checked;
}
