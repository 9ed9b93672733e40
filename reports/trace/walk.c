/* A thread's trace is a series of chunks, each a list of events. An event with a time holds the gap
 * since the one before; it is a call, a marker, or a move to another region. The events without a
 * time come before a call, and are its details, such as its messages.
 *
 * The trace names only the innermost region, so the walker keeps the stack of those that are open:
 * a move leaves regions up to the common ancestor, and enters those down to the new one. Overlapped
 * tasks and frames do not nest in that stack, and go to extra tracks, called lanes. */
#include "reports/trace/walk.h"

#include <inttypes.h>

#include "reports/trace/clocks.h"

enum { LANES_MAX = 64, DETAILS_MAX = 1 << 16 };

/* Times are cut off here, so that no sum of those in a damaged trace can overflow. */
#define LATEST_NS (INT64_MAX / 4)

const char *const span_categories[SPAN_KINDS] = {
    [SPAN_REGION] = "task", [SPAN_CALL] = "mpi", [SPAN_INSTANT] = "mark", [SPAN_PAUSE] = "pause"};

struct traced_site {
    const char *function;
    size_t first_detail, detail_count; /* of its last call, among the chunk's events */
};

struct lane {
    struct track track;
    uint64_t free_from_ns;
};

/* Within it, times count from the rank's own launch. */
struct walker {
    const struct trace_listener *listener;
    struct run *run;
    const struct entry *process;
    struct source record, chunk;
    uint64_t launch_ns, from_ns, until_ns;
    uint32_t tracks;

    /* Of the thread being walked. Its regions and sites go by their numbers in the trace. */
    struct track track;
    const struct region_row *regions;
    size_t first_region;
    ARRAY_OF(const char *) region_names;
    ARRAY_OF(struct traced_site) sites;
    struct {
        uint64_t region;
        struct span span;
    } open[LIMIT_REGION_DEPTH];
    unsigned depth;
    uint64_t now_ns, overlap_ns;
    ARRAY_OF(struct trace_event_row) details;
    struct lane lanes[LANES_MAX];
    size_t lane_count;
};

static uint64_t job_time(const struct walker *walker, uint64_t ns)
{
    return walker->launch_ns + LARGER(ns, walker->from_ns);
}

static void open_track(struct walker *walker, struct track *track, const char *name)
{
    *track = (struct track){.process = walker->process, .number = walker->tracks++, .name = name};
    walker->listener->open(walker->listener->context, track);
}

static void close_track(const struct walker *walker, struct track *track)
{
    if (walker->listener->close)
        walker->listener->close(walker->listener->context, track);
}

static void enter(const struct walker *walker, struct track *track, const struct span *span)
{
    if (walker->listener->enter)
        walker->listener->enter(walker->listener->context, track, span);
}

/* The span's times are still the rank's. */
static void emit(const struct walker *walker, struct track *track, struct span span)
{
    if (span.end_ns < walker->from_ns)
        return;
    span.start_ns = job_time(walker, span.start_ns);
    span.end_ns = job_time(walker, span.end_ns);
    enter(walker, track, &span);
    walker->listener->leave(walker->listener->context, track, &span);
}

/* The trace of a killed rank can be ahead of its record, and a data limit can fold names away. */
static const char *region_name(const struct walker *walker, uint64_t number)
{
    return number < walker->region_names.count ? walker->region_names.rows[number]
                                               : intern("(other)");
}

/* Folding leaves a blank row beneath the (other) that has taken its place. */
static bool was_folded(const struct walker *walker, uint64_t number)
{
    const struct process_row *process = walker->record.record.process.rows;
    if (!(process->flags & PROCESS_KEYS_FOLDED) || number >= walker->region_names.count)
        return false;
    const struct region_row *region = &walker->regions[number];
    return !*region->name && region->calls == 0 && region->time_ns == 0;
}

/* The thread's root, which is number 0, for a region that the record does not know. */
static uint64_t parent_of(const struct walker *walker, uint64_t number)
{
    if (number >= walker->region_names.count)
        return 0;
    return walker->regions[number].parent - walker->first_region;
}

static void move_to_region(struct walker *walker, uint64_t region)
{
    uint64_t path[LIMIT_REGION_DEPTH]; /* from the new region outwards */
    unsigned length = 0, shared = 0;
    for (unsigned steps = 0; region && steps < LIMIT_REGION_DEPTH; steps++) {
        if (!was_folded(walker, region))
            path[length++] = region;
        region = parent_of(walker, region);
    }
    while (shared < SMALLER(length, walker->depth) &&
           walker->open[shared].region == path[length - 1 - shared])
        shared++;
    while (walker->depth > shared) {
        struct span *span = &walker->open[--walker->depth].span;
        span->end_ns = job_time(walker, walker->now_ns);
        walker->listener->leave(walker->listener->context, &walker->track, span);
    }
    for (; walker->depth < length; walker->depth++) {
        uint64_t number = path[length - 1 - walker->depth];
        walker->open[walker->depth].region = number;
        walker->open[walker->depth].span =
            (struct span){.kind = SPAN_REGION,
                          .name = region_name(walker, number),
                          .depth = walker->depth,
                          .start_ns = job_time(walker, walker->now_ns)};
        enter(walker, &walker->track, &walker->open[walker->depth].span);
    }
}

/* They come in order of their ends, so the first lane that is free keeps each in order too. */
static void emit_overlapped(struct walker *walker, const char *name)
{
    uint64_t start_ns = difference(walker->now_ns, walker->overlap_ns);
    size_t i = 0;
    while (i < SMALLER(walker->lane_count, LANES_MAX - 1) &&
           walker->lanes[i].free_from_ns > start_ns)
        i++;
    struct lane *lane = &walker->lanes[i];
    if (i == walker->lane_count) {
        open_track(walker, &lane->track,
                   intern_format("%s, frames and overlapped tasks %zu", walker->track.name,
                                 ++walker->lane_count));
        lane->free_from_ns = 0;
    }
    emit(walker, &lane->track,
         (struct span){.kind = SPAN_REGION,
                       .name = name,
                       .start_ns = LARGER(start_ns, lane->free_from_ns),
                       .end_ns = walker->now_ns});
    lane->free_from_ns = walker->now_ns;
}

/* They are the events without a time just before the call. */
static void remember_details(struct traced_site *site, const struct record *chunk, size_t call)
{
    size_t first = call;
    while (first > 0 && !trace_kind_has_time(chunk->trace.rows[first - 1].kind))
        first--;
    site->first_detail = first;
    site->detail_count = call - first;
}

static void repeat_details(struct walker *walker, const struct traced_site *site, size_t call)
{
    size_t end = SMALLER(site->first_detail + SMALLER(site->detail_count, DETAILS_MAX), call);
    for (size_t i = site->first_detail; i < end; i++)
        ARRAY_PUSH(walker->details, walker->chunk.record.trace.rows[i]);
}

static void emit_call(struct walker *walker, const struct trace_event_row *call, uint64_t start_ns)
{
    const struct record *chunk = &walker->chunk.record;
    struct traced_site unknown = {0};
    struct traced_site *site =
        call->id < walker->sites.count ? &walker->sites.rows[call->id] : &unknown;
    size_t position = (size_t)(call - chunk->trace.rows);
    if (call->kind == TRACE_CALL)
        remember_details(site, chunk, position);
    else
        repeat_details(walker, site, position);
    emit(walker, &walker->track,
         (struct span){.kind = SPAN_CALL,
                       .name = site->function ? site->function : intern("(other)"),
                       .depth = walker->depth,
                       .start_ns = start_ns,
                       .end_ns = walker->now_ns,
                       .details = {walker->details.rows, walker->details.count}});
    walker->details.count = 0;
}

static struct span instant(const char *name, unsigned depth, uint64_t ns)
{
    return (struct span){
        .kind = SPAN_INSTANT, .name = name, .depth = depth, .start_ns = ns, .end_ns = ns};
}

static uint64_t bounded(uint64_t ns)
{
    return SMALLER(ns, LATEST_NS);
}

static uint64_t later(uint64_t ns, uint64_t more)
{
    return bounded(ns + bounded(more));
}

/* 0 is the thread's root. */
static uint64_t innermost_open(const struct walker *walker)
{
    return walker->depth ? walker->open[walker->depth - 1].region : 0;
}

static void walk_chunk(struct walker *walker, const struct record *chunk)
{
    uint64_t region = chunk->chunk.rows->region;
    walker->now_ns = LARGER(walker->now_ns, bounded(chunk->chunk.rows->start_ns));
    FOR_ROWS (event, chunk->trace) {
        if (event->kind == TRACE_OVERLAP_LENGTH)
            walker->overlap_ns = event->a;
        else if (!trace_kind_has_time(event->kind) && walker->details.count < DETAILS_MAX)
            ARRAY_PUSH(walker->details, *event);
        if (!trace_kind_has_time(event->kind))
            continue;
        uint64_t start_ns = later(walker->now_ns, event->a), end_ns = later(start_ns, event->b);
        /* A region that was open at the start of the window is cut there. */
        if (end_ns >= walker->from_ns && innermost_open(walker) != region)
            move_to_region(walker, region);
        walker->now_ns = end_ns;
        if (event->kind == TRACE_CALL || event->kind == TRACE_CALL_AGAIN)
            emit_call(walker, event, start_ns);
        else if (event->kind == TRACE_MARKER)
            emit(walker, &walker->track,
                 instant(region_name(walker, event->id), walker->depth, end_ns));
        else if (event->kind == TRACE_OVERLAP_END)
            emit_overlapped(walker, region_name(walker, event->id));
        else
            region = event->id;
        if (event->kind == TRACE_REGION && end_ns >= walker->from_ns)
            move_to_region(walker, region);
    }
    move_to_region(walker, walker->now_ns >= walker->from_ns ? region : 0);
}

static void learn_names(struct walker *walker, size_t thread)
{
    enum { SITES_MAX = 1 << 20 };
    const struct record *record = &walker->record.record;
    walker->region_names.count = walker->sites.count = 0;
    FOR_ROWS (region, record->regions) {
        if (region->thread != thread)
            continue;
        if (!walker->region_names.count) {
            walker->regions = region;
            walker->first_region = (size_t)(region - record->regions.rows);
        }
        ARRAY_PUSH(walker->region_names, intern(*region->name ? region->name : "(other)"));
    }
    FOR_ROWS (site, record->sites) {
        if (record->regions.rows[site->region].thread != thread || site->number >= SITES_MAX ||
            !*site->function)
            continue;
        while (walker->sites.count <= site->number)
            ARRAY_PUSH(walker->sites, (struct traced_site){0});
        walker->sites.rows[site->number].function = intern(site->function);
    }
}

static const char *name_of_thread(const struct thread_row *thread)
{
    if (*thread->name)
        return intern(thread->name);
    return thread->is_main ? "main thread" : intern_format("thread %" PRIu64, thread->number);
}

/* A thread other than the main one gets a track only if it has events. */
static void walk_thread(struct walker *walker, const struct thread_row *thread)
{
    struct entry *chunk = run_find_extra(walker->run, ENTRY_CHUNK, walker->process->identity);
    const struct entry *end = chunk ? walker->run->extras.rows + walker->run->extras.count : NULL;
    bool is_open = thread->is_main;
    const char *name = name_of_thread(thread);
    learn_names(walker, (size_t)(thread - walker->record.record.threads.rows));
    walker->now_ns = walker->lane_count = walker->details.count = 0;
    if (is_open)
        open_track(walker, &walker->track, name);
    for (; chunk && chunk < end && chunk->kind == ENTRY_CHUNK &&
           chunk->identity == walker->process->identity;
         chunk++) {
        if (chunk->thread != thread->number ||
            !run_read(walker->run, chunk, &walker->chunk, SECTIONS(.chunk = true, .trace = true)) ||
            walker->chunk.record.chunk.count != 1)
            continue;
        if (!is_open)
            open_track(walker, &walker->track, name);
        is_open = true;
        walk_chunk(walker, &walker->chunk.record);
    }
    walker->now_ns = LARGER(walker->now_ns, walker->until_ns);
    move_to_region(walker, 0);
    for (size_t i = 0; i < walker->lane_count; i++)
        close_track(walker, &walker->lanes[i].track);
    if (is_open)
        close_track(walker, &walker->track);
}

static void walk_marks(struct walker *walker)
{
    const struct record *record = &walker->record.record;
    if (!record->marks.count)
        return;
    struct track pauses, marks;
    open_track(walker, &pauses, "pauses");
    open_track(walker, &marks, "marks");
    uint64_t now_ns = 0, paused_at_ns = 0;
    const char *paused = NULL;
    FOR_ROWS (mark, record->marks) {
        now_ns = LARGER(now_ns, bounded(mark->time_ns));
        if (mark->kind == MARK_NAMED) {
            emit(walker, &marks, instant(intern(mark->name), 0, now_ns));
        } else if (mark->kind == MARK_PAUSE && !paused) {
            paused = intern_format("paused by %s", mark->name);
            paused_at_ns = now_ns;
        } else if (mark->kind == MARK_RESUME && paused) {
            emit(walker, &pauses,
                 (struct span){.kind = SPAN_PAUSE,
                               .name = paused,
                               .start_ns = paused_at_ns,
                               .end_ns = now_ns});
            paused = NULL;
        }
    }
    if (paused)
        emit(walker, &pauses,
             (struct span){.kind = SPAN_PAUSE,
                           .name = paused,
                           .start_ns = paused_at_ns,
                           .end_ns = LARGER(now_ns, walker->until_ns)});
    close_track(walker, &pauses);
    close_track(walker, &marks);
}

static void walk_rank(struct walker *walker, struct entry *entry, uint64_t launch_ns)
{
    if (!run_read(walker->run, entry, &walker->record, SECTIONS(.sites = true, .marks = true)))
        return;
    const struct process_row *process = walker->record.record.process.rows;
    walker->process = entry;
    walker->tracks = 0;
    walker->launch_ns = bounded(launch_ns);
    walker->from_ns = bounded(process->window_start_ns);
    walker->until_ns =
        bounded(process->detail_stopped_ns ? 0 : process->span_start_ns + process->elapsed_ns);
    FOR_ROWS (thread, walker->record.record.threads)
        if (thread->is_main)
            walk_thread(walker, thread);
    FOR_ROWS (thread, walker->record.record.threads)
        if (!thread->is_main)
            walk_thread(walker, thread);
    walk_marks(walker);
}

bool trace_was_recorded(const struct selection *selection)
{
    for (size_t i = 0; i < selection->run->entries.count; i++)
        if (selection->chosen[i] && selection->run->entries.rows[i].flags & PROCESS_TRACED)
            return true;
    return false;
}

void trace_walk(const struct selection *selection, const struct rank_set *ranks,
                const struct trace_listener *listener)
{
    struct run *run = selection->run;
    uint64_t *launches = clocks_align(run);
    struct walker *walker = xcalloc(1, sizeof *walker);
    walker->listener = listener;
    walker->run = run;
    for (size_t i = 0; i < run->entries.count; i++)
        if (selection->chosen[i] && (!ranks || rank_set_has(ranks, run->entries.rows[i].rank)))
            walk_rank(walker, &run->entries.rows[i], launches[i]);
    source_close(&walker->record);
    source_close(&walker->chunk);
    free(walker->region_names.rows);
    free(walker->sites.rows);
    free(walker->details.rows);
    free(walker);
    free(launches);
}
