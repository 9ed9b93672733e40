/* PAPI, opened at run time: a run that wants no counters does not load it, and a program that
 * brings its own copy is not given ours. Texts that these functions return are never freed. */
#ifndef HPCPROF_COMMON_PAPI_LIBRARY_H
#define HPCPROF_COMMON_PAPI_LIBRARY_H

#include "src/common/perf.h"
#include "src/common/text.h"

enum {
    PAPI_EVENTS_MAX = 32,
    PAPI_NAME_MAX = 128,
    PAPI_SUCCEEDED = 0,
    PAPI_NO_SET = -1,
    PAPI_CPU_COMPONENT = 0
};

/* Valid once papi_load() has succeeded. */
extern struct papi_functions {
    int (*thread_init)(unsigned long (*identify)(void));
    int (*unregister_thread)(void);
    int (*create_eventset)(int *set);
    int (*add_event)(int set, int code);
    int (*start)(int set);
    int (*read)(int set, long long *values);
    int (*stop)(int set, long long *values);
    int (*cleanup_eventset)(int set);
    int (*destroy_eventset)(int *set);
    char *(*strerror)(int status);
    void (*shutdown)(void);
} papi;

/* Whether some PAPI is in the process already. */
bool papi_is_loaded(void);

/* NULL, or why PAPI cannot be used. */
const char *papi_load(void);

/* NULL, or why this host cannot count the event. */
const char *papi_look_up(const char *name, int *code, int *component);

/* Lets an empty set of CPU events share the counters in turn. */
void papi_multiplex(int set);

extern const char papi_no_room[];

/* Why adding an event to a set failed with `status`. */
const char *papi_explain_refusal(int status);

/* Whether the name could be an event on some host. If so, corrects its letter case in place; if
 * not, offers the names that PAPI knows. */
bool papi_recognises(char *name, struct suggestions *suggestions);

/* The kernel's numbers for a CPU event that PAPI counts on one counter. False for any other. */
bool papi_encode(const char *name, struct perf_event *event);

#endif
