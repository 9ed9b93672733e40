/* Turns ITT calls into regions. */
#include "src/itt/collector.h"

#include <dlfcn.h>
#include <stdio.h>

#include "src/itt/itt_handles.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/markers/ignored.h"
#include "src/runtime/core/markers/overlaps.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/threads.h"

/* The thread and domain of a call; `thread` is NULL if the call is not to be recorded. */
struct scope {
    struct thread *thread;
    uint32_t domain;
};

static struct scope scope_of(const __itt_domain *domain)
{
    struct thread *thread = thread_attach();
    if (!thread || thread->ignored)
        return (struct scope){NULL, 0};
    uint32_t number = domain ? handles_domain_number(domain) : NAME_EMPTY;
    if (number == DOMAIN_HIDDEN)
        return (struct scope){NULL, 0};
    process_set_flag(PROCESS_USED_MARKERS);
    return (struct scope){thread, number};
}

static uint64_t number_of_id(const __itt_id *id)
{
    return id && (id->d1 || id->d2 || id->d3) ? hash_bytes(HASH_SEED, id, sizeof *id) : 0;
}

static uint64_t overlap_identity(enum marker marker, uint32_t domain, uint64_t id)
{
    return id ^ region_key(marker, domain, 0);
}

static void begin(struct scope scope, enum marker marker, uint32_t name, uint64_t id)
{
    if (!scope.thread)
        return;
    uint64_t key = region_key(marker, scope.domain, name);
    if (region_try_begin(scope.thread, key))
        POKE(scope.thread->region->id, id);
    else
        region_begin(scope.thread, key, id);
}

static void note_unmatched(enum marker marker, uint32_t name)
{
#define UNMATCHED(call)                                          \
    {                                                            \
        call,                                                    \
        {                                                        \
            "Unmatched " call "s of further names were ignored." \
        }                                                        \
    }
    static struct {
        const char *call;
        struct ignored_kind kind;
    } ends[] = {
        [MARKER_TASK] = UNMATCHED("task end"),
        [MARKER_REGION] = UNMATCHED("region end"),
        [MARKER_FRAME] = UNMATCHED("frame end"),
        [MARKER_EVENT] = UNMATCHED("event end"),
        [MARKER_OVERLAPPED] = UNMATCHED("overlapped task end"),
    };
    if (ignored_is_first(&ends[marker].kind, name))
        note_add("An unmatched %s was ignored ('%.100s').", ends[marker].call, name_text(name));
}

static __attribute__((noinline)) void task_begin_slowly(const __itt_domain *domain,
                                                        const __itt_string_handle *name)
{
    struct scope scope = scope_of(domain);
    if (scope.thread)
        begin(scope, MARKER_TASK, handles_string_number(name), 0);
}

static void task_begin(const __itt_domain *domain, __itt_id id, __itt_id parent,
                       __itt_string_handle *name)
{
    if (UNLIKELY(!domain || !name) ||
        UNLIKELY(!region_try_begin(
            thread_current, region_key(MARKER_TASK, PEEK(domain->extra1), PEEK(name->extra1)))))
        task_begin_slowly(domain, name);
}

static __attribute__((noinline)) void task_end_slowly(const __itt_domain *domain)
{
    struct scope scope = scope_of(domain);
    struct region_match match = {.key = region_key(MARKER_TASK, scope.domain, 0)};
    if (scope.thread && !region_end(scope.thread, match))
        note_unmatched(MARKER_TASK, scope.domain);
}

static void task_end(const __itt_domain *domain)
{
    if (UNLIKELY(!domain) || UNLIKELY(!region_try_end_task(thread_current, PEEK(domain->extra1))))
        task_end_slowly(domain);
}

static uint32_t name_function(void *function)
{
    char text[LIMIT_NAME_BYTES];
    Dl_info found;
    if (!dladdr(function, &found))
        return NAME_UNNAMED;
    if (found.dli_sname && found.dli_saddr == function)
        return name_intern(found.dli_sname, strlen(found.dli_sname));
    snprintf(text, sizeof text, "%s+0x%tx", file_name_of(found.dli_fname),
             (char *)function - (char *)found.dli_fbase);
    return name_intern(text, strlen(text));
}

static void task_begin_fn(const __itt_domain *domain, __itt_id id, __itt_id parent, void *function)
{
    struct scope scope = scope_of(domain);
    if (!scope.thread)
        return;
    if (PEEK(scope.thread->attention))
        regions_attend(scope.thread);
    struct index **names = &scope.thread->function_names;
    uint32_t name = (uint32_t)index_get(*names, (uintptr_t)function);
    if (!name) {
        name = name_function(function);
        index_set(names, &scope.thread->arena, (uintptr_t)function, name);
    }
    begin(scope, MARKER_TASK, name, 0);
}

static void task_begin_overlapped(const __itt_domain *domain, __itt_id id, __itt_id parent,
                                  __itt_string_handle *name)
{
    struct scope scope = scope_of(domain);
    if (scope.thread)
        overlap_begin(scope.thread, scope.domain, handles_string_number(name),
                      overlap_identity(MARKER_TASK, scope.domain, number_of_id(&id)));
}

static void task_end_overlapped(const __itt_domain *domain, __itt_id id)
{
    struct scope scope = scope_of(domain);
    if (scope.thread &&
        !overlap_end(overlap_identity(MARKER_TASK, scope.domain, number_of_id(&id))))
        note_unmatched(MARKER_OVERLAPPED, scope.domain);
}

/* The _ex calls bring times on the program's own clock; they are timed on ours like the rest. */
static void task_begin_ex(const __itt_domain *domain, void *clock, unsigned long long time,
                          __itt_id id, __itt_id parent, __itt_string_handle *name)
{
    NOTE_ONCE("ITT tasks with timestamps of their own are timed from the calls instead.");
    task_begin(domain, id, parent, name);
}

static void task_begin_fn_ex(const __itt_domain *domain, void *clock, unsigned long long time,
                             __itt_id id, __itt_id parent, void *function)
{
    task_begin_fn(domain, id, parent, function);
}

static void task_begin_overlapped_ex(const __itt_domain *domain, void *clock,
                                     unsigned long long time, __itt_id id, __itt_id parent,
                                     __itt_string_handle *name)
{
    task_begin_overlapped(domain, id, parent, name);
}

static void task_end_ex(const __itt_domain *domain, void *clock, unsigned long long time)
{
    task_end(domain);
}

static void task_end_overlapped_ex(const __itt_domain *domain, void *clock, unsigned long long time,
                                   __itt_id id)
{
    task_end_overlapped(domain, id);
}

/* Regions and frames belong to the process, so another thread than the first may end them. */
static void end_anywhere(struct scope scope, enum marker marker, uint64_t id)
{
    struct region_match match = {region_key(marker, scope.domain, 0), id != 0, id};
    if (scope.thread && !region_end(scope.thread, match) &&
        !overlap_end(overlap_identity(marker, scope.domain, id)) && !region_end_elsewhere(match))
        note_unmatched(marker, scope.domain);
}

static void itt_region_begin(const __itt_domain *domain, __itt_id id, __itt_id parent,
                             __itt_string_handle *name)
{
    struct scope scope = scope_of(domain);
    struct region_match same = {region_key(MARKER_REGION, scope.domain, 0), true,
                                number_of_id(&id)};
    if (scope.thread && !(same.id && region_find_open(scope.thread, same)))
        begin(scope, MARKER_REGION, handles_string_number(name), same.id);
}

static void itt_region_end(const __itt_domain *domain, __itt_id id)
{
    end_anywhere(scope_of(domain), MARKER_REGION, number_of_id(&id));
}

/* Frames do not nest: a second one without an id ends the first, and one with another id runs
 * beside it. A frame is named after its domain. */
static void frame_begin_v3(const __itt_domain *domain, __itt_id *frame_id)
{
    struct scope scope = scope_of(domain);
    if (!scope.thread)
        return;
    uint64_t id = number_of_id(frame_id),
             identity = overlap_identity(MARKER_FRAME, scope.domain, id);
    struct region_match any = {.key = region_key(MARKER_FRAME, scope.domain, 0)};
    const struct region *open = region_find_open(scope.thread, any);
    if (open && id) {
        if (open->id != id && !overlap_is_open(identity))
            overlap_begin(scope.thread, scope.domain, scope.domain, identity);
        return;
    }
    if (open)
        region_end(scope.thread, any);
    begin(scope, MARKER_FRAME, scope.domain, id);
}

static void frame_end_v3(const __itt_domain *domain, __itt_id *id)
{
    end_anywhere(scope_of(domain), MARKER_FRAME, number_of_id(id));
}

static __itt_timestamp get_timestamp(void)
{
    return clock_now();
}

static void frame_submit_v3(const __itt_domain *domain, __itt_id *id, __itt_timestamp first,
                            __itt_timestamp last)
{
    struct scope scope = scope_of(domain);
    uint64_t now = clock_now();
    if (scope.thread && (first < CLOCK_ORIGIN || first > now))
        note_add("A frame was ignored because its times are not from __itt_get_timestamp.");
    else if (scope.thread)
        overlap_submit(scope.thread, scope.domain, scope.domain,
                       difference(SMALLER(last, now), first));
}

static void marker(const __itt_domain *domain, __itt_id id, __itt_string_handle *name,
                   __itt_scope reach)
{
    struct scope scope = scope_of(domain);
    if (scope.thread && scope.thread->is_followed)
        overlap_mark_instant(scope.thread, scope.domain, handles_string_number(name));
}

static __itt_event event_create(const char *name, int length)
{
    if (!name || !process_is_profiled())
        return NAME_UNNAMED;
    return (__itt_event)name_intern(name,
                                    length > 0 ? strnlen(name, (size_t)length) : strlen(name));
}

/* An event's end is optional, so a start ends any earlier instance of the same event. */
static int event_start(__itt_event event)
{
    struct scope scope = scope_of(NULL);
    struct region_match same = {.key = region_key(MARKER_EVENT, NAME_EMPTY, (uint32_t)event)};
    if (!scope.thread || event <= 0 || !name_text((uint32_t)event))
        return 0;
    if (region_find_open(scope.thread, same))
        region_end(scope.thread, same);
    begin(scope, MARKER_EVENT, (uint32_t)event, 0);
    return 0;
}

static int event_end(__itt_event event)
{
    struct scope scope = scope_of(NULL);
    struct region_match match = {.key = region_key(MARKER_EVENT, NAME_EMPTY, (uint32_t)event)};
    if (scope.thread && event > 0 && name_text((uint32_t)event) &&
        !region_end(scope.thread, match) && !region_end_elsewhere(match))
        note_unmatched(MARKER_EVENT, (uint32_t)event);
    return 0;
}

static void begin_named(const char *name, size_t length)
{
    struct scope scope = scope_of(NULL);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    if (scope.thread)
        begin(scope, MARKER_TASK, length ? name_intern(name, length) : NAME_UNNAMED, 0);
}

static void end_named(void)
{
    if (!region_try_end_task(thread_current, NAME_EMPTY))
        task_end_slowly(NULL);
}

static void thread_set_name(const char *name)
{
    struct thread *thread = thread_attach();
    if (thread && name)
        PUBLISH(thread->name, name_text(name_intern(name, strlen(name))));
}

static void thread_ignore(void)
{
    struct thread *thread = thread_attach();
    if (thread && thread != threads_main())
        POKE(thread->ignored, true);
}

static void itt_pause(void)
{
    if (thread_attach())
        switch_hold(HOLD_PROGRAM, BY_ITT);
}

static void itt_resume(void)
{
    if (thread_attach())
        switch_lift(HOLD_PROGRAM, BY_ITT);
}

enum { SCOPE_HOST = 1 };

static void pause_scoped(int scope)
{
    if (scope & SCOPE_HOST)
        itt_pause();
}

static void resume_scoped(int scope)
{
    if (scope & SCOPE_HOST)
        itt_resume();
}

static void detach(void)
{
    if (thread_attach())
        switch_hold(HOLD_STOPPED, BY_ITT);
}

EXPORTED void *hpcprof_itt_find(const char *name)
{
    // clang-format off
#define SAME_NAME(function) {#function, function}
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"domain_create", handles_create_domain}, {"string_handle_create", handles_create_string},
        SAME_NAME(task_begin), SAME_NAME(task_begin_fn), SAME_NAME(task_end),
        SAME_NAME(task_begin_overlapped), SAME_NAME(task_end_overlapped),
        SAME_NAME(task_begin_ex), SAME_NAME(task_begin_fn_ex), SAME_NAME(task_end_ex),
        SAME_NAME(task_begin_overlapped_ex), SAME_NAME(task_end_overlapped_ex),
        {"region_begin", itt_region_begin}, {"region_end", itt_region_end},
        SAME_NAME(frame_begin_v3), SAME_NAME(frame_end_v3), SAME_NAME(frame_submit_v3),
        SAME_NAME(get_timestamp), SAME_NAME(marker),
        SAME_NAME(event_create), SAME_NAME(event_start), SAME_NAME(event_end),
        SAME_NAME(thread_set_name), SAME_NAME(thread_ignore),
        {"pause", itt_pause}, {"resume", itt_resume}, SAME_NAME(detach),
        SAME_NAME(pause_scoped), SAME_NAME(resume_scoped),
        SAME_NAME(begin_named), SAME_NAME(end_named),
    };
    // clang-format on
    process_prove_real();
    for (size_t i = 0; process_is_profiled() && i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return functions[i].function;
    return NULL;
}
