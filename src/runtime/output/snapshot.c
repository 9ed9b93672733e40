#include "src/runtime/output/snapshot.h"

#include "src/format/schema.h"
#include "src/runtime/base/names.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/calls/sites.h"
#include "src/runtime/counters/process_totals.h"
#include "src/runtime/process.h"
#include "src/runtime/regions/filter.h"
#include "src/runtime/regions/overlaps.h"
#include "src/runtime/sampler/sampler.h"
#include "src/runtime/span.h"

static size_t row_count(const struct snapshot *snapshot, enum section section)
{
    return snapshot->rows[section].size / schemas[section].row_size;
}

static void add_row(struct snapshot *snapshot, enum section section, const void *row)
{
    buffer_append(&snapshot->rows[section], row, schemas[section].row_size);
}

/* NULL if memory ran out. */
static void *add_blank_rows(struct snapshot *snapshot, enum section section, size_t count)
{
    size_t size = count * schemas[section].row_size;
    void *rows = buffer_reserve(&snapshot->rows[section], size);
    snapshot->rows[section].size += rows ? size : 0;
    return rows ? memset(rows, 0, size) : NULL;
}

static uint64_t module_row_of(struct code_address address)
{
    return address.module ? address.module->number : 0;
}

/* One thread's part of the snapshot. */
struct part {
    struct snapshot *snapshot;
    const struct thread *thread;
    const struct site *sites;
    const struct sample_cell *cells;
    const struct call_node *nodes;
    const struct region *regions;
    size_t first_region;
    uint64_t rank;
    const struct site *open_site;
    uint64_t open_since;
    uint64_t root_mpi_ns;
};

static const struct site *site_being_called(const struct thread *thread)
{
    return ACQUIRE(thread->call_frame) ? PEEK(thread->call_site) : NULL;
}

static bool is_timed(const struct site *site)
{
    return !(site->function->traits & FUNCTION_UNTIMED);
}

static void add_call(struct part *part, const struct site *site, struct call_row row)
{
    if (!site->region->parent)
        part->root_mpi_ns += row.time_ns;
    if (row.calls)
        add_row(part->snapshot, SECTION_CALLS, &row);
}

static void add_cells(struct part *part, const struct site *site, size_t site_row)
{
    for (size_t size_class = 0; size_class < site_cell_count(site->function); size_class++) {
        const struct cell *cell = ACQUIRE(site->cells[size_class]);
        if (cell)
            add_call(part, site,
                     (struct call_row){
                         site_row, size_class, PEEK(cell->own.calls) + PEEK(cell->foreign.calls),
                         clock_sum_to_ns(PEEK(cell->own.ticks) + PEEK(cell->foreign.ticks)),
                         PEEK(cell->own.sent) + PEEK(cell->foreign.sent),
                         PEEK(cell->own.received) + PEEK(cell->foreign.received)});
    }
    /* A call that has ended meanwhile is in its cell, or about to be. */
    if (site != part->open_site || site != site_being_called(part->thread) || !is_timed(site) ||
        PEEK(part->thread->call_start) != part->open_since)
        return;
    uint64_t ticks = difference(clock_now(), part->open_since);
    add_call(part, site,
             (struct call_row){site_row, SIZE_CLASS_NONE, ticks > 0, clock_to_ns(ticks), 0, 0});
}

static void add_peers(struct part *part, const struct site *site, size_t site_row)
{
    FOR_LIST (peer, site->peers) {
        bool fetched = peer->direction == PEER_FETCHED_FROM;
        struct peer_row row = {site_row, fetched ? peer->rank : part->rank,
                               fetched ? part->rank : peer->rank,
                               difference(PEEK(peer->messages), PEEK(peer->cancelled_messages)),
                               difference(PEEK(peer->bytes), PEEK(peer->cancelled_bytes))};
        if (row.messages)
            add_row(part->snapshot, SECTION_PEERS, &row);
    }
}

static void add_sites(struct part *part)
{
    for (const struct site *site = part->sites; site; site = site->next) {
        if (site->silent)
            continue;
        size_t site_row = row_count(part->snapshot, SECTION_SITES);
        const struct code_address *address = &site->address;
        add_row(part->snapshot, SECTION_SITES,
                &(struct site_row){part->first_region + site->region->number, address->kind,
                                   module_row_of(*address), address->offset, is_timed(site),
                                   site->function->name});
        add_cells(part, site, site_row);
        add_peers(part, site, site_row);
    }
}

static void describe_region(const struct part *part, const struct region *region,
                            struct region_row *row)
{
    enum { CLOCK_READS_PER_INSTANCE = 3 }; /* two, and about as much again as one for the rest */
    bool overlapped = region_marker(region) == MARKER_OVERLAPPED;
    uint64_t calls = PEEK(region->calls);
    row->thread = row_count(part->snapshot, SECTION_THREADS);
    row->parent = part->first_region + (region->parent ? region->parent->number : 0);
    row->kind = overlapped ? REGION_OVERLAPPED : region->parent ? REGION_NESTED : REGION_ROOT;
    row->domain = name_text(region_domain(region));
    row->name = name_text(region_name(region));
    row->overlapped_mpi_ns += PEEK(region->overlapped_mpi_ticks);
    calls += PEEK(region->instance) & INSTANCE_UNCOUNTED && clock_now() > PEEK(region->opened_at);
    if (region->muted && region->parent && !overlapped)
        return;
    row->calls += calls;
    row->threads = PEEK(region->earlier_threads) + (row->calls > PEEK(region->calls_at_hand_over));
    row->overhead_ns = clock_to_ns(row->calls * CLOCK_READS_PER_INSTANCE * clock_read_cost() +
                                   counters_overhead(region));
}

/* Children come first in the list. Until its turn a row gathers, in ticks, its children's
 * collected time in time_ns and their whole time in self_ns. */
static void add_region_times(const struct region *region, struct region_row *rows)
{
    struct region_row *row = &rows[region->number];
    uint64_t whole = region_ticks(region);
    if (row->kind == REGION_OVERLAPPED) {
        row->self_ns = row->time_ns += whole;
    } else {
        row->self_ns = region->muted ? 0 : difference(whole, row->self_ns);
        row->time_ns += row->self_ns;
    }
    if (row->kind == REGION_NESTED) {
        rows[region->parent->number].self_ns += whole;
        rows[region->parent->number].time_ns += row->time_ns;
    }
    row->time_ns = clock_to_ns(row->time_ns);
    row->self_ns = clock_to_ns(row->self_ns);
    row->overlapped_mpi_ns = clock_sum_to_ns(row->overlapped_mpi_ns);
}

/* Outside its regions and MPI calls another thread may well be idle, so that time is left out. */
static void settle_root(const struct part *part, struct region_row *root)
{
    if (part->thread == process_main_thread()) {
        struct span_ticks span = span_collected(part->thread);
        root->time_ns = clock_to_ns(span.collected);
        root->self_ns = clock_to_ns(span.outside_regions);
    } else {
        root->time_ns = difference(root->time_ns, root->self_ns) + part->root_mpi_ns;
        root->self_ns = part->root_mpi_ns;
    }
}

static void add_regions(struct part *part)
{
    size_t count = part->regions->number + 1;
    struct region_row *rows = add_blank_rows(part->snapshot, SECTION_REGIONS, count);
    if (!rows)
        return;
    overlaps_add_open(part->thread, rows, count);
    for (const struct region *region = part->regions; region; region = region->next) {
        describe_region(part, region, &rows[region->number]);
        add_region_times(region, rows);
    }
    settle_root(part, rows);
}

static const char *why_missing(const struct event *event)
{
    if (!event->missing_because && PEEK(event->awaits_registration))
        return "the program never registered it";
    return event->missing_because;
}

static void add_counts(struct part *part)
{
    struct counts totals, counts;
    counters_of_thread(part->thread, &totals);
    for (const struct region *region = part->regions; region; region = region->next) {
        if (!counters_of_region(region, &totals, &counts))
            continue;
        for (size_t event = 0; event < event_count; event++)
            if (!why_missing(&events[event]))
                add_row(part->snapshot, SECTION_COUNTS,
                        &(struct count_row){part->first_region + region->number, event,
                                            counts.values[event],
                                            !(counts.inexact & EVENT_BIT(event))});
    }
}

static void add_unsampled(struct part *part)
{
    uint64_t ns = sampler_unsampled_ns(part->thread),
             frame = row_count(part->snapshot, SECTION_FRAMES);
    if (!ns)
        return;
    add_row(part->snapshot, SECTION_FRAMES,
            &(struct frame_row){.parent = frame, .label = UNSAMPLED_LABEL});
    add_row(part->snapshot, SECTION_SAMPLES,
            &(struct sample_row){part->first_region, frame, .time_ns = ns});
}

static void add_samples(struct part *part)
{
    if (!part->nodes)
        return;
    size_t first = row_count(part->snapshot, SECTION_FRAMES);
    struct frame_row *rows =
        add_blank_rows(part->snapshot, SECTION_FRAMES, part->nodes->number + 1);
    for (const struct call_node *node = part->nodes; rows && node; node = node->next)
        rows[node->number] = (struct frame_row){
            first + (node->parent ? node->parent : node)->number, node->address.kind,
            module_row_of(node->address), node->address.offset, node->label};
    for (const struct sample_cell *cell = part->cells; cell; cell = cell->next) {
        struct sample_row row = {part->first_region + cell->region->number,
                                 first + cell->node->number, PEEK(cell->weight.samples),
                                 PEEK(cell->weight.ns), PEEK(cell->weight.events)};
        if (row.samples || row.time_ns)
            add_row(part->snapshot, SECTION_SAMPLES, &row);
    }
}

static void add_thread(struct snapshot *snapshot, const struct thread *thread, uint64_t rank)
{
    struct part part = {snapshot, thread, .rank = rank};
    part.open_site = site_being_called(thread);
    part.open_since = PEEK(thread->call_start);
    /* In this order, so that whatever a row refers to is there. */
    const struct call_tree *tree = sampler_tree(thread);
    part.cells = tree ? ACQUIRE(tree->cells) : NULL;
    part.nodes = tree ? ACQUIRE(tree->nodes) : NULL;
    part.sites = ACQUIRE(thread->sites);
    part.regions = ACQUIRE(thread->regions);
    part.first_region = row_count(snapshot, SECTION_REGIONS);
    add_sites(&part);
    add_regions(&part);
    add_counts(&part);
    add_samples(&part);
    add_unsampled(&part);
    add_row(snapshot, SECTION_THREADS,
            &(struct thread_row){thread->number, thread == process_main_thread(),
                                 ACQUIRE(thread->name),
                                 part.open_site ? part.open_site->function->name : NULL});
}

/* A module that nothing refers to keeps its number, but gets an empty row. */
static void add_modules(struct snapshot *snapshot)
{
    const struct module *newest = ACQUIRE(modules);
    struct module_row *rows =
        add_blank_rows(snapshot, SECTION_MODULES, newest ? newest->number + 1 : 1);
    for (const struct module *module = newest; module && rows; module = module->next)
        if (PEEK(module->is_used))
            rows[module->number] = (struct module_row){module->path, module->build_id};
}

static void add_events(struct snapshot *snapshot)
{
    uint64_t totals[OS_EVENTS];
    process_totals_read(totals);
    for (size_t event = 0; event < event_count; event++) {
        bool has_total = event < OS_EVENTS && !filter_is_on();
        add_row(snapshot, SECTION_EVENTS,
                &(struct event_row){event == EVENT_CPU_TIME ? UNIT_NANOSECONDS : UNIT_COUNT,
                                    has_total, has_total ? totals[event] : 0, events[event].name,
                                    why_missing(&events[event])});
    }
}

bool snapshot_take(struct snapshot *snapshot)
{
    memset(snapshot, 0, sizeof *snapshot);
    clock_calibrate();
    struct thread *self = thread_if_attached();
    if (self)
        counters_read(self);
    struct process_row process;
    process_describe(&process);
    add_row(snapshot, SECTION_PROCESS, &process);
    FOR_LIST (thread, threads)
        if (!PEEK(thread->ignored) || thread == process_main_thread())
            add_thread(snapshot, thread, process.rank);
    add_modules(snapshot);
    add_events(snapshot);
    if (arena_ran_out())
        note_add("Memory ran out, so some measurements were dropped.");
    for (size_t i = 0; i < note_count(); i++)
        add_row(snapshot, SECTION_NOTES, &(struct note_row){note_text(i)});

    bool failed = false;
    for (int section = 0; section < SECTION_COUNT; section++) {
        snapshot->record.sections[section].rows = snapshot->rows[section].data;
        snapshot->record.sections[section].count = row_count(snapshot, section);
        failed |= snapshot->rows[section].failed;
    }
    return !failed;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        buffer_free(&snapshot->rows[section]);
}
