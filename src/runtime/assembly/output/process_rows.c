#include "src/runtime/assembly/output/process_rows.h"

#include "src/runtime/base/host.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/marks.h"
#include "src/runtime/base/modules.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/filter.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/process_totals.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/upcalls.h"

static void add_process(struct snapshot *snapshot)
{
    enum { THE_ONLY_ROW = 1 }; /* its identity */
    struct process_row row;
    process_copy_facts(&row);
    row.flags |= switch_process_flags();
    if (filter_is_on())
        row.flags |= PROCESS_LEFT_OUT_TIME;
    row.written_ns = launch_time_epoch() + launch_time_now();
    row.span_start_ns = span_start_ns();
    row.elapsed_ns = clock_to_ns(span_elapsed());
    row.cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    row.children_cpu_ns = os_events_children_cpu_ns();
    row.peak_rss_bytes = host_peak_rss();
    row.cpu_model = host_cpu_model();
    uint64_t totals[PROCESS_TOTALS];
    process_totals_read(totals);
    row.collected_cpu_ns = totals[EVENT_CPU_TIME];
    row.bytes_read = totals[TOTAL_BYTES_READ];
    row.bytes_written = totals[TOTAL_BYTES_WRITTEN];
    upcalls.describe_duties(&row);
    TELL_SOURCES(describe_process, &row);
    snapshot_add_row(snapshot, SECTION_PROCESS, &row, THE_ONLY_ROW);
}

/* A module that nothing refers to keeps its number, but gets an empty row. */
static void add_modules(struct snapshot *snapshot)
{
    const struct module *newest = ACQUIRE(modules);
    struct module_row *rows =
        snapshot_add_blank_rows(snapshot, SECTION_MODULES, module_row_of(newest) + 1);
    for (const struct module *module = newest; module && rows; module = module->next)
        if (PEEK(module->is_used))
            rows[module->number] =
                (struct module_row){.path = module->path, .build_id = module->build_id};
}

static void add_switches_and_marks(struct snapshot *snapshot)
{
    for (enum actor actor = BY_LIFECYCLE + 1; actor < ACTORS; actor++) {
        struct switch_row row = switch_history(actor);
        if (row.pauses || row.resumes || row.stops)
            snapshot_add_row(snapshot, SECTION_SWITCHES, &row, 0);
    }
    const struct mark_row *marks;
    size_t count = marks_get(&marks);
    for (size_t i = 0; i < count; i++)
        snapshot_add_row(snapshot, SECTION_MARKS, &marks[i], 0);
}

static void add_notes(struct snapshot *snapshot)
{
    if (arena_ran_out())
        NOTE_ONCE("Memory ran out, so some measurements were dropped.");
    for (size_t i = 0; i < note_count(); i++)
        snapshot_add_row(snapshot, SECTION_NOTES, &(struct note_row){.text = note_text(i)}, 0);
}

/* Modules and notes come last, since any other row may have added to them. */
void process_rows_add(struct snapshot *snapshot)
{
    add_process(snapshot);
    TELL_SOURCES(add_process_rows, snapshot);
    add_switches_and_marks(snapshot);
    add_modules(snapshot);
    add_notes(snapshot);
}
