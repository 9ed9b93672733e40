/* The part of Intel's ITT API that hpcprof records, for programs that do not have Intel's header.
 * Build with `pkg-config --cflags --libs hpcprof-itt`. Outside hpcprof the calls do nothing. */
#ifndef HPCPROF_ITTNOTIFY_H
#define HPCPROF_ITTNOTIFY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The three structures are laid out as Intel's are. Set `flags` to 0 to silence a domain. */
typedef struct ___itt_domain {
    volatile int flags;
    const char *nameA;
    void *nameW;
    int extra1;
    void *extra2;
    struct ___itt_domain *next;
} __itt_domain;

typedef struct ___itt_string_handle {
    const char *strA;
    void *strW;
    int extra1;
    void *extra2;
    struct ___itt_string_handle *next;
} __itt_string_handle;

typedef struct ___itt_id {
    unsigned long long d1, d2, d3;
} __itt_id;

typedef int __itt_event;
typedef unsigned long long __itt_timestamp;

typedef enum {
    __itt_scope_unknown,
    __itt_scope_global,
    __itt_scope_track_group,
    __itt_scope_track,
    __itt_scope_task,
    __itt_scope_marker
} __itt_scope;

#define __itt_marker_scope_global __itt_scope_global
#define __itt_marker_scope_process __itt_scope_track_group
#define __itt_marker_scope_thread __itt_scope_track
#define __itt_marker_scope_task __itt_scope_task
#define __itt_timestamp_none (~(__itt_timestamp)0)

static const __itt_id __itt_null = {0, 0, 0};

static __inline__ __itt_id __itt_id_make(void *address, unsigned long long extra)
{
    __itt_id id = __itt_null;
    id.d1 = (size_t)address;
    id.d2 = extra;
    return id;
}

/* Each entry is the result, the name after `__itt_`, and the parameters. */
#define HPCPROF_ITT_FUNCTIONS(F)                                                                   \
    F(__itt_domain *, domain_create, (const char *name))                                           \
    F(__itt_string_handle *, string_handle_create, (const char *name))                             \
    F(void, task_begin, (const __itt_domain *, __itt_id, __itt_id, __itt_string_handle *))         \
    F(void, task_begin_fn, (const __itt_domain *, __itt_id, __itt_id, void *function))             \
    F(void, task_end, (const __itt_domain *))                                                      \
    F(void, task_begin_overlapped,                                                                 \
      (const __itt_domain *, __itt_id, __itt_id, __itt_string_handle *))                           \
    F(void, task_end_overlapped, (const __itt_domain *, __itt_id))                                 \
    F(void, region_begin, (const __itt_domain *, __itt_id, __itt_id, __itt_string_handle *))       \
    F(void, region_end, (const __itt_domain *, __itt_id))                                          \
    F(void, frame_begin_v3, (const __itt_domain *, __itt_id *))                                    \
    F(void, frame_end_v3, (const __itt_domain *, __itt_id *))                                      \
    F(void, frame_submit_v3, (const __itt_domain *, __itt_id *, __itt_timestamp, __itt_timestamp)) \
    F(__itt_timestamp, get_timestamp, (void))                                                      \
    F(void, marker, (const __itt_domain *, __itt_id, __itt_string_handle *, __itt_scope))          \
    F(__itt_event, event_create, (const char *name, int length))                                   \
    F(int, event_start, (__itt_event))                                                             \
    F(int, event_end, (__itt_event))                                                               \
    F(void, thread_set_name, (const char *name))                                                   \
    F(void, thread_ignore, (void))                                                                 \
    F(void, pause, (void))                                                                         \
    F(void, resume, (void))                                                                        \
    F(void, detach, (void))

/* Filled in before the program's constructors run. Outside hpcprof most entries stay NULL. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define HPCPROF_ITT_MEMBER(result, name, parameters) result(*call_##name) parameters;
extern struct hpcprof_itt {
    HPCPROF_ITT_FUNCTIONS(HPCPROF_ITT_MEMBER)
} hpcprof_itt;

static __inline__ int hpcprof_itt_records(const __itt_domain *domain)
{
    return hpcprof_itt.call_task_end && domain && domain->flags;
}

#define HPCPROF_ITT_IN(domain, name) \
    !hpcprof_itt_records(domain) ? (void)0 : hpcprof_itt.call_##name
#define HPCPROF_ITT_DO(name) !hpcprof_itt.call_##name ? (void)0 : hpcprof_itt.call_##name

#define __itt_domain_create(name) hpcprof_itt.call_domain_create(name)
#define __itt_string_handle_create(name) hpcprof_itt.call_string_handle_create(name)
#define __itt_get_timestamp() hpcprof_itt.call_get_timestamp()
#define __itt_event_create(name, length) hpcprof_itt.call_event_create(name, length)
#define __itt_event_start(event) hpcprof_itt.call_event_start(event)
#define __itt_event_end(event) hpcprof_itt.call_event_end(event)

#define __itt_task_begin(d, id, parent, name) (HPCPROF_ITT_IN(d, task_begin)(d, id, parent, name))
#define __itt_task_begin_fn(d, id, parent, f) (HPCPROF_ITT_IN(d, task_begin_fn)(d, id, parent, f))
#define __itt_task_end(d) (HPCPROF_ITT_IN(d, task_end)(d))
#define __itt_task_begin_overlapped(d, id, parent, name) \
    (HPCPROF_ITT_IN(d, task_begin_overlapped)(d, id, parent, name))
#define __itt_task_end_overlapped(d, id) (HPCPROF_ITT_IN(d, task_end_overlapped)(d, id))
#define __itt_region_begin(d, id, parent, name) \
    (HPCPROF_ITT_IN(d, region_begin)(d, id, parent, name))
#define __itt_region_end(d, id) (HPCPROF_ITT_IN(d, region_end)(d, id))
#define __itt_frame_begin_v3(d, id) (HPCPROF_ITT_IN(d, frame_begin_v3)(d, id))
#define __itt_frame_end_v3(d, id) (HPCPROF_ITT_IN(d, frame_end_v3)(d, id))
#define __itt_frame_submit_v3(d, id, begin, end) \
    (HPCPROF_ITT_IN(d, frame_submit_v3)(d, id, begin, end))
#define __itt_marker(d, id, name, scope) (HPCPROF_ITT_IN(d, marker)(d, id, name, scope))

#define __itt_thread_set_name(name) (HPCPROF_ITT_DO(thread_set_name)(name))
#define __itt_thread_ignore() (HPCPROF_ITT_DO(thread_ignore)())
#define __itt_pause() (HPCPROF_ITT_DO(pause)())
#define __itt_resume() (HPCPROF_ITT_DO(resume)())
#define __itt_detach() (HPCPROF_ITT_DO(detach)())

/* hpcprof needs no declaration of ids. */
#define __itt_id_create(d, id) ((void)(d), (void)(id))
#define __itt_id_destroy(d, id) ((void)(d), (void)(id))

#ifdef __cplusplus
}
#endif

#endif
