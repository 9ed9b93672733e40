#include "src/common/papi_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <strings.h>

#include "config.h"

struct papi_functions papi;
const char papi_no_room[] = "it does not fit on the counters beside the other events";

bool papi_is_loaded(void)
{
    bool loaded = dlsym(RTLD_DEFAULT, "PAPI_read") != NULL;
    dlerror();
    return loaded;
}

#ifdef PAPI_LIBRARY

#include <linux/perf_event.h>
#include <papi.h>

_Static_assert(PAPI_SUCCEEDED == PAPI_OK && PAPI_NO_SET == PAPI_NULL, "constants of papi.h");

static void *library;

#define FUNCTION(name) ((__typeof__(&PAPI_##name))dlsym(library, "PAPI_" #name))

const char *papi_load(void)
{
    static char problem[256];
    if (library)
        return NULL;
    library = dlopen(PAPI_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        text_copy(problem, sizeof problem, dlerror());
        return problem;
    }
    papi = (struct papi_functions){
        FUNCTION(thread_init),
        FUNCTION(unregister_thread),
        FUNCTION(create_eventset),
        FUNCTION(add_event),
        FUNCTION(start),
        FUNCTION(read),
        FUNCTION(stop),
        FUNCTION(cleanup_eventset),
        FUNCTION(destroy_eventset),
        FUNCTION(strerror),
        FUNCTION(shutdown),
    };
    bool started = FUNCTION(library_init)(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
    dlerror();
    return started ? NULL : "PAPI did not start";
}

/* NULL if the CPU's counters are within PAPI's reach. */
static const char *why_no_cpu_counters(void)
{
    static char problem[256];
    const PAPI_component_info_t *cpu = FUNCTION(get_component_info)(PAPI_CPU_COMPONENT);
    if (cpu && !cpu->disabled)
        return NULL;
    snprintf(problem, sizeof problem, "PAPI has no CPU counters here (%.200s)",
             cpu ? cpu->disabled_reason : "no component");
    return problem;
}

const char *papi_look_up(const char *name, int *code, int *component)
{
    if (FUNCTION(event_name_to_code)(name, code) == PAPI_OK &&
        (!IS_PRESET(*code) || FUNCTION(query_event)(*code) == PAPI_OK)) {
        *component = FUNCTION(get_event_component)(*code);
        return NULL;
    }
    if (starts_with(name, "sde:::"))
        return "the program does not use libsde, or this PAPI has no sde component";
    const char *problem = strstr(name, ":::") ? NULL : why_no_cpu_counters();
    return problem ? problem : "this host does not have the event";
}

const char *papi_explain_refusal(int status)
{
    if (status == PAPI_ECNFLCT || status == PAPI_ECOUNT)
        return papi_no_room;
    if (status == PAPI_EPERM)
        return "the kernel denies access (see /proc/sys/kernel/perf_event_paranoid)";
    if (status == PAPI_ENOEVNT || status == PAPI_ESYS || status == PAPI_ENOSUPP)
        return "the kernel offers no such counter here";
    return papi.strerror(status);
}

void papi_multiplex(int set)
{
    FUNCTION(multiplex_init)();
    FUNCTION(assign_eventset_component)(set, PAPI_CPU_COMPONENT);
    FUNCTION(set_multiplex)(set);
}

static bool offer(int code, char *name, struct suggestions *suggestions)
{
    char known[PAPI_HUGE_STR_LEN];
    if (FUNCTION(event_code_to_name)(code, known) != PAPI_OK)
        return false;
    suggestions_offer(suggestions, known);
    return strcasecmp(known, name) == 0 && memcpy(name, known, strlen(name));
}

static bool is_among_presets(char *name, struct suggestions *suggestions)
{
    int code = (int)PAPI_PRESET_MASK;
    for (int step = PAPI_ENUM_FIRST; FUNCTION(enum_event)(&code, step) == PAPI_OK;
         step = PAPI_ENUM_EVENTS)
        if (offer(code, name, suggestions))
            return true;
    return false;
}

/* Also says whether any of the component's events shares the name's "prefix::". */
static bool is_among_native(int component, char *name, struct suggestions *suggestions,
                            bool *prefix_is_here)
{
    int code = PAPI_NATIVE_MASK;
    size_t prefix = strcspn(name, ":") + 2;
    for (int step = PAPI_ENUM_FIRST; FUNCTION(enum_cmp_event)(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        char known[PAPI_HUGE_STR_LEN] = "";
        FUNCTION(event_code_to_name)(code, known);
        *prefix_is_here |= strncasecmp(known, name, prefix) == 0;
        if (offer(code, name, suggestions))
            return true;
    }
    return false;
}

bool papi_recognises(char *name, struct suggestions *suggestions)
{
    int code;
    if (starts_with(name, "sde:::") || FUNCTION(event_name_to_code)(name, &code) == PAPI_OK ||
        is_among_presets(name, suggestions))
        return true;
    bool prefix_is_here = false;
    for (int component = 0; component < FUNCTION(num_components)(); component++)
        if (!FUNCTION(get_component_info)(component)->disabled &&
            is_among_native(component, name, suggestions, &prefix_is_here))
            return true;
    /* The names of a PMU or component that this host lacks cannot be checked here. */
    if (strstr(name, "::"))
        return !prefix_is_here;
    return strpbrk(name, ":.") && why_no_cpu_counters();
}

bool papi_encode(const char *name, struct perf_event *event)
{
    /* libpfm, which PAPI loads, has the tables; this is its pfm_perf_encode_arg_t. */
    enum { USER_LEVEL = 8, FOR_PERF_EVENTS = 1 };
    struct perf_event_attr attributes = {.size = sizeof attributes};
    struct {
        struct perf_event_attr *attributes;
        char **full_name;
        size_t size;
        int index, cpu, flags, padding;
    } request = {&attributes};
    int (*encode)(const char *, int, int, void *) = dlsym(library, "pfm_get_os_event_encoding");
    static PAPI_event_info_t info;
    int code, component;
    if (!encode || papi_look_up(name, &code, &component) || component != PAPI_CPU_COMPONENT ||
        FUNCTION(get_event_info)(code, &info) != PAPI_OK || (IS_PRESET(code) && info.count != 1) ||
        encode(IS_PRESET(code) ? info.name[0] : name, USER_LEVEL, FOR_PERF_EVENTS, &request) != 0)
        return false;
    *event = (struct perf_event){attributes.type, attributes.config, attributes.config1, 0};
    return true;
}

#else

static const char left_out[] = "hpcprof was built without PAPI";

const char *papi_load(void)
{
    return left_out;
}

const char *papi_look_up(const char *name, int *code, int *component)
{
    return left_out;
}

const char *papi_explain_refusal(int status)
{
    return left_out;
}

void papi_multiplex(int set)
{
}

bool papi_recognises(char *name, struct suggestions *suggestions)
{
    return true;
}

bool papi_encode(const char *name, struct perf_event *event)
{
    return false;
}

#endif
