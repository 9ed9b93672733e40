#include "src/runtime/sources/sampler/books.h"

#include <dlfcn.h>
#include <link.h>

#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/os_events.h"
#include "src/runtime/core/filter.h"
#include "src/runtime/core/threads.h"
#include "src/runtime/sources/sampler/charges.h"
#include "src/runtime/sources/sampler/plan.h"
#include "src/runtime/sources/sampler/sample_rows.h"
#include "src/runtime/sources/sampler/strangers.h"

#define HANDLES(X) \
    X(Comm) X(Type) X(Op) X(Group) X(Request) X(Status) X(Info) X(Win) X(File) X(Message)
#define BOTH_WAYS(handle) "PMPI_" #handle "_f2c", "PMPI_" #handle "_c2f",

/* These have no wrapper, since Fortran's bindings make several for each call. */
static const char *const conversion_names[] = {HANDLES(BOTH_WAYS)};
static struct {
    uint64_t offset, size;
} conversions[COUNT_OF(conversion_names)];

void books_learn_mpi(void)
{
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        Dl_info place;
        const ElfW(Sym) *symbol = NULL;
        void *function = dlsym(RTLD_DEFAULT, conversion_names[i]);
        if (function && dladdr1(function, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol) {
            POKE(conversions[i].offset, symbol->st_value);
            POKE(conversions[i].size, symbol->st_size);
        }
    }
    dlerror();
}

static bool is_conversion(const struct frame_row *frame)
{
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        uint64_t start = PEEK(conversions[i].offset), end = start + PEEK(conversions[i].size);
        if (frame->offset >= start && frame->offset < end)
            return true;
    }
    return false;
}

/* A counted call is one frame with a label, so the library's own code shows only without one. */
static bool is_in_uncounted_call(const struct record *record, const struct sample_row *sample)
{
    const char *thread = record->threads.rows[record->regions.rows[sample->region].thread].name;
    const struct frame_row *entry = NULL; /* to the library */
    for (size_t at = sample->frame;; at = record->frames.rows[at].parent) {
        const struct frame_row *frame = &record->frames.rows[at];
        if (frame->label && starts_with(frame->label, "MPI"))
            return false;
        if (module_path_is_mpi(record->modules.rows[frame->module].path))
            entry = frame;
        if (frame->parent == at)
            return entry && !is_conversion(entry) &&
                   !(thread && strcmp(thread, STRANGERS_NAME) == 0);
    }
}

static bool refers_to_mpi_library(const struct record *record)
{
    FOR_ROWS (module, record->modules)
        if (module_path_is_mpi(module->path))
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

/* What the threads' next samples will hold. More than two periods would be a loss after all. */
static uint64_t awaiting_samples_ns(void)
{
    uint64_t ns = 0, longest_ns = 2 * LARGER(plan_period_ns(), STEADY_PERIOD_NS);
    FOR_LIST (thread, threads) {
        uint64_t pending_ns =
            PEEK(sampler_of(thread)->blocked) ? 0 : sample_rows_pending_ns(thread);
        ns += SMALLER(pending_ns, longest_ns);
    }
    return ns;
}

/* CPU time that is rightly in no sample. */
static uint64_t excused_ns(void)
{
    pid_t keeper = threads_keeper_id();
    uint64_t keepers_ns = keeper ? os_events_cpu_ns_of(keeper) : 0;
    return PEEK(charges_excused.cpu_ns) + awaiting_samples_ns() + keepers_ns + descriptors_cpu_ns();
}

void books_close(struct record *record)
{
    struct process_row *process = record->process.rows;
    uint64_t sampled_ns = 0;
    FOR_ROWS (sample, record->samples)
        sampled_ns += sample->time_ns;
    look_for_uncounted_calls(record, sampled_ns);

    /* The kernel knows nothing of regions, so it cannot leave out what a filter does. */
    if (plan.method == SAMPLING_EVENT || filter_is_on())
        return;
    process->unexplained_cpu_ns = difference(process->collected_cpu_ns, sampled_ns + excused_ns());
    process->surplus_cpu_ns = difference(sampled_ns, process->collected_cpu_ns);
}
