#include "src/runtime/output/books.h"

#include "src/runtime/counters/process_totals.h"
#include "src/runtime/keeper/keeper.h"
#include "src/runtime/regions/filter.h"
#include "src/runtime/sampler/sampler.h"
#include "src/runtime/sampler/strangers.h"

static bool is_mpi_library(const char *path)
{
    static const char *const libraries[] = {"libmpi.",     "libmpich.",    "libmpi_gnu",
                                            "libmpi_cray", "libmpi_intel", "libmpi_ibm."};
    for (size_t i = 0; path && i < COUNT_OF(libraries); i++)
        if (starts_with(file_name_of(path), libraries[i]))
            return true;
    return false;
}

/* A counted call is one frame with a label, so the library's own code shows only without one. A
 * callback of the program's may lie below it, inside a counted call. */
static bool is_in_uncounted_call(const struct record *record, const struct sample_row *sample)
{
    const char *thread = record->threads.rows[record->regions.rows[sample->region].thread].name;
    bool is_in_library = false;
    for (size_t at = sample->frame;; at = record->frames.rows[at].parent) {
        const struct frame_row *frame = &record->frames.rows[at];
        if (frame->label && starts_with(frame->label, "MPI"))
            return false;
        is_in_library |= is_mpi_library(record->modules.rows[frame->module].path);
        if (frame->parent == at)
            return is_in_library && !(thread && strcmp(thread, STRANGERS_NAME) == 0);
    }
}

static bool refers_to_mpi_library(const struct record *record)
{
    FOR_ROWS (module, record->modules)
        if (is_mpi_library(module->path))
            return true;
    return false;
}

/* Loading the library runs a little of its code too. */
static void look_for_uncounted_calls(struct record *record, uint64_t sampled_ns)
{
    enum { NOTABLE_NS = 2000000, NOTABLE_SHARE_BESIDE_COUNTED = 20 };
    struct process_row *process = record->process.rows;
    uint64_t uncounted_ns = 0;
    if (process->flags & PROCESS_MPI_UNMEASURED || !refers_to_mpi_library(record))
        return;
    FOR_ROWS (sample, record->samples)
        uncounted_ns += is_in_uncounted_call(record, sample) ? sample->time_ns : 0;
    uint64_t notable_ns =
        process->flags & PROCESS_USED_MPI ? sampled_ns / NOTABLE_SHARE_BESIDE_COUNTED : 0;
    if (uncounted_ns > LARGER(NOTABLE_NS, notable_ns))
        process->flags |= PROCESS_MPI_UNMEASURED | PROCESS_MPI_BYPASSED;
}

void books_close(struct snapshot *snapshot)
{
    struct record *record = &snapshot->record;
    struct process_row *process = record->process.rows;
    uint64_t sampled_ns = 0, totals[PROCESS_TOTALS];
    FOR_ROWS (sample, record->samples)
        sampled_ns += sample->time_ns;
    look_for_uncounted_calls(record, sampled_ns);

    process_totals_read(totals);
    process->collected_cpu_ns = totals[EVENT_CPU_TIME];
    /* The kernel knows nothing of regions, so it cannot leave out what a filter does. */
    if (process->sampling != SAMPLING_OFF && process->sampling != SAMPLING_EVENT && !filter_is_on())
        process->unexplained_cpu_ns = difference(
            process->collected_cpu_ns, sampled_ns + sampler_excused_ns() + keeper_cpu_ns());
}
