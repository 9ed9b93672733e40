/* libhpcprof-itt: finds the collector, if hpcprof has preloaded it, and binds the calls to it. */
#include <dlfcn.h>

#include "src/itt/collector.h"

static __itt_domain *idle_domain_create(const char *name)
{
    static __itt_domain domain = {.nameA = ""};
    return &domain;
}

static __itt_string_handle *idle_string_handle_create(const char *name)
{
    static __itt_string_handle handle = {.strA = ""};
    return &handle;
}

static __itt_timestamp idle_get_timestamp(void)
{
    return 0;
}

static __itt_event idle_event_create(const char *name, int length)
{
    return 0;
}

static int idle_event(__itt_event event)
{
    return 0;
}

struct hpcprof_itt hpcprof_itt = {
    .call_domain_create = idle_domain_create,
    .call_string_handle_create = idle_string_handle_create,
    .call_get_timestamp = idle_get_timestamp,
    .call_event_create = idle_event_create,
    .call_event_start = idle_event,
    .call_event_end = idle_event,
};

static void (*begin_named)(const char *name, size_t length);
static void (*end_named)(void);

/* Binding by name lets a program outlive the hpcprof that it was built with. */
__attribute__((constructor(101))) static void bind_to_collector(void)
{
    __typeof__(&hpcprof_itt_find) find = dlsym(RTLD_DEFAULT, "hpcprof_itt_find");
    dlerror();
    if (!find || !find("task_end"))
        return;
#define BIND(result, name, parameters) hpcprof_itt.call_##name = find(#name);
    HPCPROF_ITT_FUNCTIONS(BIND)
    begin_named = find("begin_named");
    end_named = find("end_named");
}

/* Fortran passes the length of a string after the other arguments. */
void hpcprof_region_begin_(const char *name, size_t length);
void hpcprof_region_end_(void);
void hpcprof_pause_(void);
void hpcprof_resume_(void);

void hpcprof_region_begin_(const char *name, size_t length)
{
    if (begin_named)
        begin_named(name, length);
}

void hpcprof_region_end_(void)
{
    if (end_named)
        end_named();
}

void hpcprof_pause_(void)
{
    __itt_pause();
}

void hpcprof_resume_(void)
{
    __itt_resume();
}
