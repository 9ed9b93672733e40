#include "reports/analysis/books.h"

#include "reports/base/amounts.h"
#include "reports/base/map.h"

/* Less than the floor may be no more than the edges of a few sampling periods. */
enum { UNEXPLAINED_PERCENT = 5, UNEXPLAINED_FLOOR_NS = 30 * NS_IN_MS };

/* Any process needs some time to be loaded, and hpcprof to start and to write its record. */
enum {
    END_OF_A_CHILD_NS = NS_IN_MS,
    START_OF_A_PROCESS_NS = 30 * NS_IN_MS,
    OUTSIDE_FLOOR_NS = 100 * NS_IN_MS
};

struct account {
    uint64_t charged_ns;
    uint64_t in_recorded_ns, in_unrecorded_ns; /* unexplained, by the kind of process */
    uint64_t outside_ns;                       /* of the measured spans; not among charged_ns */
};

/* The kernel's totals for a process run on across an exec, so its latest record has them all. */
struct process {
    struct process_key {
        const char *host;
        uint64_t pid;
    } key;
    const struct entry *latest;
    uint64_t recorded_children_ns;
    uint64_t accounted_ns; /* collected, or spent on starting and ending MPI */
};

static void list_processes(struct map *processes, const struct entry *first,
                           const struct entry *end)
{
    for (const struct entry *entry = first; entry < end; entry++) {
        struct process *process =
            map_obtain(processes, &(struct process_key){entry->host, entry->pid});
        if (!process->latest || entry->written_ns > process->latest->written_ns)
            process->latest = entry;
        process->accounted_ns += entry->collected_cpu_ns + entry->mpi_edges_cpu_ns;
    }
}

/* What the processes have waited for, less what their children's own records say that they used. A
 * child in a namespace of its own does not know its parent. */
static uint64_t unrecorded_children_ns(struct map *processes)
{
    uint64_t ns = 0, strays_ns = 0;
    FOR_ROWS (item, processes->items) {
        const struct entry *child = ((const struct process *)*item)->latest;
        struct process *parent =
            map_find(processes, &(struct process_key){child->host, child->parent_pid});
        uint64_t used_ns = child->cpu_ns + child->children_cpu_ns;
        bool may_be_reaped = parent && child->written_ns <= parent->latest->written_ns &&
                             used_ns <= parent->latest->children_cpu_ns + END_OF_A_CHILD_NS;
        if (may_be_reaped)
            parent->recorded_children_ns += used_ns + END_OF_A_CHILD_NS;
        if (!child->parent_pid)
            strays_ns += used_ns;
    }
    FOR_ROWS (item, processes->items) {
        const struct process *process = *item;
        ns += difference(process->latest->children_cpu_ns, process->recorded_children_ns);
    }
    return difference(ns, strays_ns);
}

/* Where the user has chosen what to collect, the rest is no news. */
static uint64_t outside_ns(const struct process *process)
{
    const struct entry *latest = process->latest;
    bool is_whole = latest->collected_cpu_ns && !(latest->flags & PROCESS_LEFT_OUT_TIME) &&
                    !latest->window_start_ns &&
                    (latest->ended == ENDED_EXIT || !(latest->flags & PROCESS_USED_MPI));
    return is_whole ? difference(latest->cpu_ns, process->accounted_ns + START_OF_A_PROCESS_NS) : 0;
}

/* A short child's samples are coarse, and err either way. */
static struct account account_of_rank(const struct entry *first, const struct entry *end)
{
    struct map processes = MAP_OF(struct process);
    list_processes(&processes, first, end);
    struct account account = {.in_unrecorded_ns = unrecorded_children_ns(&processes)};
    FOR_ROWS (item, processes.items)
        account.outside_ns += outside_ns(*item);
    map_clear(&processes);

    uint64_t surplus_ns = 0;
    account.charged_ns = account.in_unrecorded_ns;
    for (const struct entry *entry = first; entry < end; entry++) {
        account.charged_ns += entry->collected_cpu_ns;
        account.in_recorded_ns += entry->unexplained_cpu_ns;
        surplus_ns += entry->surplus_cpu_ns;
    }
    account.in_recorded_ns = difference(account.in_recorded_ns, surplus_ns);
    return account;
}

static bool is_notable(uint64_t ns, uint64_t floor_ns, struct account account)
{
    return ns > floor_ns && ns > account.charged_ns / 100 * UNEXPLAINED_PERCENT;
}

static void note_shortfall(struct notes *notes, const struct rank_set *ranks, struct account sum)
{
    double unexplained_ns = (double)sum.in_recorded_ns + (double)sum.in_unrecorded_ns;
    notes_add(
        notes,
        "%s: %s of the %s of CPU time that the kernel charged (%.0f%%) is unexplained, and in no "
        "hotspot. Most of it was %s.",
        rank_set_subject(ranks), format_duration(in_seconds(unexplained_ns)),
        format_duration(in_seconds((double)sum.charged_ns)),
        100 * unexplained_ns / (double)sum.charged_ns,
        sum.in_unrecorded_ns > sum.in_recorded_ns
            ? "in child processes that left no record: each under 5 ms, killed, static, made by a "
              "bare clone, without hpcprof's environment, past --data-limit, or in a run of their "
              "own"
            : "on threads that came and went unseen or kept the sampler's signal away, or at the "
              "edges of very many pauses");
}

/* The launched process's last image has a record if it could be profiled. */
static bool went_on_unprofiled(const struct entry *first, const struct entry *end)
{
    const struct entry *last = NULL;
    for (const struct entry *entry = first; entry < end; entry++)
        if (entry->flags & PROCESS_LAUNCHED && (!last || entry->written_ns > last->written_ns))
            last = entry;
    return last && last->ended == ENDED_EXEC;
}

/* What the chosen ranks' books show. Each sum is over the ranks in the set above it. */
struct audit {
    struct rank_set short_ranks; /* much of their CPU time is unexplained */
    struct account shortfall;
    struct rank_set busy_outside; /* much of it lies outside the measured span */
    uint64_t outside_ns;
    struct rank_set unprofiled; /* they executed a program that left no record */
    uint64_t flags;             /* of any of the processes */
};

/* The entries from `first` to `end` are all the records of one rank. */
static void audit_rank(struct audit *audit, const struct entry *first, const struct entry *end)
{
    uint64_t rank = first->rank;
    for (const struct entry *entry = first; entry < end; entry++)
        audit->flags |= entry->flags;
    if (went_on_unprofiled(first, end))
        rank_set_add(&audit->unprofiled, rank, rank);

    struct account account = account_of_rank(first, end);
    if (is_notable(account.outside_ns, OUTSIDE_FLOOR_NS, account)) {
        rank_set_add(&audit->busy_outside, rank, rank);
        audit->outside_ns += account.outside_ns;
    }
    uint64_t unexplained_ns = account.in_recorded_ns + account.in_unrecorded_ns;
    if (is_notable(unexplained_ns, UNEXPLAINED_FLOOR_NS, account)) {
        rank_set_add(&audit->short_ranks, rank, rank);
        audit->shortfall.charged_ns += account.charged_ns;
        audit->shortfall.in_recorded_ns += account.in_recorded_ns;
        audit->shortfall.in_unrecorded_ns += account.in_unrecorded_ns;
    }
}

/* A rank's entries lie next to each other. If any of them is chosen, all are audited. */
static struct audit audit_chosen_ranks(const struct selection *selection)
{
    const entries *all = &selection->run->entries;
    struct audit audit = {0};
    for (size_t first = 0, end; first < all->count; first = end) {
        bool is_chosen = false;
        for (end = first; end < all->count && all->rows[end].rank == all->rows[first].rank; end++)
            is_chosen |= selection->chosen[end];
        if (is_chosen)
            audit_rank(&audit, all->rows + first, all->rows + end);
    }
    return audit;
}

static void note_audit(struct notes *notes, const struct audit *audit)
{
    if (audit->flags & PROCESS_MPI_BYPASSED)
        notes_add(notes,
                  "Samples fell inside the MPI library where no call was counted: the program "
                  "reaches MPI past hpcprof's wrappers, as through dlsym on the library's "
                  "handle. MPI time and the efficiencies were not measured.");
    if (audit->short_ranks.ranges.count)
        note_shortfall(notes, &audit->short_ranks, audit->shortfall);
    if (audit->busy_outside.ranges.count)
        notes_add(
            notes,
            "%s: about %s of CPU time is in no hotspot, as it lies outside the measured span: "
            "before MPI_Init, after MPI_Finalize, in loading libraries, or just before an exec.",
            rank_set_subject(&audit->busy_outside),
            format_duration(in_seconds((double)audit->outside_ns)));
    if (audit->unprofiled.ranges.count)
        notes_add(
            notes,
            "%s went on to execute a program that left no record: it is static, was not given "
            "hpcprof's environment, or was killed at once.",
            rank_set_subject(&audit->unprofiled));
    if (audit->flags & PROCESS_CHILDREN_REFUSED)
        notes_add(notes, "To fit --data-limit, some child processes or steps of a script left no "
                         "record.");
}

void books_add_notes(const struct selection *selection, struct notes *notes)
{
    struct audit audit = audit_chosen_ranks(selection);
    note_audit(notes, &audit);
    free(audit.short_ranks.ranges.rows);
    free(audit.busy_outside.ranges.rows);
    free(audit.unprofiled.ranges.rows);
}
