#include "src/runtime/core/snapshot.h"

#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/marks.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/filter.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/process_totals.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/thread_part.h"
#include "src/runtime/sources/sampler/sampler.h"
#include "src/runtime/sources/waits/instances.h"

static void add_thread(struct snapshot *snapshot, const struct thread *thread,
                       enum snapshot_extent extent)
{
    struct part part = {snapshot,
                        thread,
                        extent,
                        process_rank(),
                        site_being_called(thread),
                        PEEK(thread->call_start)};
    const struct call_tree *tree = sampler_tree(thread);
    part.open_region = ACQUIRE(thread->region);
    part.cells = tree ? ACQUIRE(tree->cells) : NULL;
    part.nodes = tree ? ACQUIRE(tree->nodes) : NULL;
    const struct construct *constructs = ACQUIRE(thread->openmp.constructs);
    const struct lock_waits *lock_waits = ACQUIRE(thread->waiting.all);
    part.sites = ACQUIRE(thread->sites);
    part.regions = ACQUIRE(thread->regions);
    part.first_region = snapshot_row_count(snapshot, SECTION_REGIONS);
    part_add_calls(&part);
    part_add_regions(&part);
    if (extent == SNAPSHOT_ALL) {
        part_add_position(&part);
        part_add_counts(&part);
        part_add_samples(&part);
        openmp_add_rows(&part, constructs);
        waits_add_rows(&part, lock_waits);
        thread_note_placement((struct thread *)thread);
    }
    snapshot_add_row(snapshot, SECTION_THREADS,
                     &(struct thread_row){thread->number, thread == process_main_thread(),
                                          ACQUIRE(thread->name), ACQUIRE(thread->cpus),
                                          PEEK(thread->cpu_ns)},
                     0);
}

/* A module that nothing refers to keeps its number, but gets an empty row. */
static void add_modules(struct snapshot *snapshot)
{
    const struct module *newest = ACQUIRE(modules);
    struct module_row *rows =
        snapshot_add_blank_rows(snapshot, SECTION_MODULES, newest ? newest->number + 1 : 1);
    for (const struct module *module = newest; module && rows; module = module->next)
        if (PEEK(module->is_used))
            rows[module->number] = (struct module_row){module->path, module->build_id};
}

static void add_events(struct snapshot *snapshot)
{
    uint64_t totals[PROCESS_TOTALS];
    process_totals_read(totals);
    for (size_t event = 0; event < event_count; event++) {
        bool has_total = event < EVENT_WORKING_TIME && !filter_is_on();
        snapshot_add_row(snapshot, SECTION_EVENTS,
                         &(struct event_row){event == EVENT_CPU_TIME || event == EVENT_WORKING_TIME
                                                 ? UNIT_NANOSECONDS
                                                 : UNIT_COUNT,
                                             has_total, has_total ? totals[event] : 0,
                                             events[event].name, event_why_missing(event)},
                         event + 1);
    }
}

struct instance_context {
    struct snapshot *snapshot;
    struct index *sites;
    struct launch_time_anchor anchor;
};

static void add_instance(void *argument, const struct instance *instance)
{
    const struct instance_context *context = argument;
    uintptr_t site = index_get(context->sites, (uintptr_t)instance->site);
    if (site)
        snapshot_add_row(
            context->snapshot, SECTION_INSTANCES,
            &(struct instance_row){site - 1, instance->number, instance->members, instance->flags,
                                   clock_sum_to_ns(instance->blocked_ticks),
                                   clock_sum_to_ns(instance->span_ticks - instance->blocked_ticks),
                                   clock_to_ns(instance->work_ticks) / 1000,
                                   launch_time_of(context->anchor, instance->ended_at) / 1000000},
            0);
}

static void add_history(struct snapshot *snapshot)
{
    for (enum actor actor = BY_LIFECYCLE + 1; actor < ACTORS; actor++) {
        struct switch_row row = switch_history(actor);
        if (row.pauses || row.resumes || row.stops)
            snapshot_add_row(snapshot, SECTION_SWITCHES, &row, 0);
    }
    const struct mark_row *marks;
    for (size_t i = 0, count = marks_get(&marks); i < count; i++)
        snapshot_add_row(snapshot, SECTION_MARKS, &marks[i], 0);
    if (arena_ran_out())
        NOTE_ONCE("Memory ran out, so some measurements were dropped.");
    for (size_t i = 0; i < note_count(); i++)
        snapshot_add_row(snapshot, SECTION_NOTES, &(struct note_row){note_text(i)}, 0);
}

static void add_process(struct snapshot *snapshot)
{
    static struct buffer lookup;
    struct process_row process;
    process_describe(&process);
    snapshot_add_row(snapshot, SECTION_PROCESS, &process, 1);
    struct instance_context context = {snapshot, snapshot_index(snapshot, SECTION_SITES, &lookup),
                                       launch_time_anchor()};
    if (context.sites)
        instances_visit(add_instance, &context);
    add_modules(snapshot);
    add_events(snapshot);
    add_history(snapshot);
    activity_add_rows(snapshot);
}

bool snapshot_take(struct snapshot *snapshot, enum snapshot_extent extent)
{
    for (int section = 0; section < SECTION_COUNT; section++) {
        buffer_clear(&snapshot->rows[section]);
        buffer_clear(&snapshot->identities[section]);
    }
    clock_calibrate();
    FOR_LIST (thread, threads)
        if (!PEEK(thread->ignored) || thread == process_main_thread())
            add_thread(snapshot, thread, extent);
    if (extent == SNAPSHOT_ALL)
        add_process(snapshot);
    return snapshot_publish(snapshot);
}
