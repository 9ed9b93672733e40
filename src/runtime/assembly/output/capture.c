#include "src/runtime/assembly/output/capture.h"

#include "src/runtime/assembly/output/call_rows.h"
#include "src/runtime/assembly/output/process_rows.h"
#include "src/runtime/assembly/output/region_rows.h"
#include "src/runtime/core/threads.h"

static void add_thread_row(struct snapshot *snapshot, const struct thread *thread)
{
    struct thread_row row = {.number = thread->number,
                             .is_main = thread == threads_main(),
                             .name = ACQUIRE(thread->name),
                             .cpus = ACQUIRE(thread->cpus),
                             .cpu_ns = PEEK(thread->cpu_ns)};
    snapshot_add_row(snapshot, SECTION_THREADS, &row, 0);
}

static void add_thread(struct snapshot *snapshot, struct thread *thread, enum capture_extent extent)
{
    /* In this order, so that the regions hold all that the sites and the position refer to. */
    struct whereabouts whereabouts = call_rows_locate(thread);
    const struct site *sites = ACQUIRE(thread->sites);
    struct thread_part part = {.snapshot = snapshot,
                               .thread = thread,
                               .regions = ACQUIRE(thread->regions),
                               .root_row = snapshot_row_count(snapshot, SECTION_REGIONS)};

    uint64_t root_mpi_ns = call_rows_add(&part, sites, &whereabouts, extent == CAPTURE_ALL);
    region_rows_add(&part, root_mpi_ns);
    if (extent == CAPTURE_ALL) {
        call_rows_add_position(&part, &whereabouts);
        TELL_SOURCES(add_thread_rows, &part);
        threads_note_placement(thread);
    }
    add_thread_row(snapshot, thread);
}

bool capture(struct snapshot *snapshot, enum capture_extent extent)
{
    snapshot_clear(snapshot);
    clock_calibrate();
    FOR_LIST (thread, threads)
        if (!PEEK(thread->ignored) || thread == threads_main())
            add_thread(snapshot, thread, extent);
    if (extent == CAPTURE_ALL)
        process_rows_add(snapshot);
    return snapshot_publish(snapshot);
}
