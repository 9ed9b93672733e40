#include "reports/analysis/worker.h"

#include "reports/fold/window.h"
#include "reports/load/liveness.h"
#include "reports/team/team.h"

void worker_init(struct worker *worker, struct analysis *analysis,
                 const struct selection *selection, struct parallel *parallel)
{
    size_t count = analysis->requests.count;
    *worker = (struct worker){.analysis = analysis,
                              .selection = selection,
                              .parallel = parallel,
                              .folds = xcalloc(count, sizeof *worker->folds),
                              .nearest_regions = {.typed = analysis->query->region}};
    for (size_t i = 0; i < count; i++)
        fold_init(&worker->folds[i], analysis->requests.rows[i]->choice.view->statistic_count);
}

void worker_free(struct worker *worker)
{
    for (size_t i = 0; i < worker->analysis->requests.count; i++)
        fold_free(&worker->folds[i]);
    free(worker->folds);
}

/* A record as it is, and cut to the user's window or to the moment that all ranks recorded. */
struct reading {
    struct source source;
    struct window window;
    struct profile whole, cut;
    struct source childs_source;
    struct profile child;
};

/* Makes `reading->cut`, if there is a need and the record's slices allow. Returns the option of the
 * views that are to be given it, or 0. */
static unsigned cut_profile(const struct worker *worker, struct reading *reading,
                            const struct entry *entry)
{
    const struct query *query = worker->analysis->query;
    const struct record *record = &reading->source.record;
    uint64_t end_ns = record->process.rows->span_start_ns + record->process.rows->elapsed_ns;
    uint64_t excess_ns = selection_excess_ns(worker->selection, entry);
    bool has_slices_to_end =
        record->slices.count &&
        record->slices.rows[record->slices.count - 1].end_ns + excess_ns >= end_ns;
    if (!query_has_window(query) && !(excess_ns && has_slices_to_end))
        return 0;
    /* A window leaves out its own end, so one that loses nothing goes just past the record's. */
    uint64_t to_ns = excess_ns ? difference(end_ns, excess_ns) : end_ns + 1;
    if (query->to_s > 0)
        to_ns = SMALLER(to_ns, seconds_to_ns(query->to_s));
    window_cut(&reading->window, record, seconds_to_ns(query->from_s), to_ns);
    if (!query_has_window(query)) {
        reading->window.record.samples = record->samples;
        reading->window.record.parallel = record->parallel;
    }
    profile_load(&reading->cut, &reading->window.record, query);
    reading->cut.program_bit = reading->whole.program_bit;
    return query_has_window(query) ? TAKES_WINDOW : COMPARES_RANKS;
}

static uint64_t threads_end(const struct profile *profile)
{
    uint64_t end = 0;
    FOR_ROWS (thread, profile->record->threads)
        end = LARGER(end, thread->number + 1);
    return profile->first_thread + end;
}

static void add_children(struct worker *worker, struct reading *reading, const struct entry *entry)
{
    const struct analysis *analysis = worker->analysis;
    struct profile *profile = &reading->child;
    struct section_set sections = PROFILE_SECTIONS;
    bool is_wanted = false;
    FOR_ROWS (request, analysis->requests)
        if ((*request)->choice.view->options & TAKES_CHILDREN) {
            sections_add(&sections, (*request)->choice.view->sections);
            is_wanted = true;
        }
    if (!is_wanted)
        return;
    uint64_t next_thread = threads_end(&reading->whole);
    FOR_CHILDREN (child, worker->selection, entry) {
        if (!run_read(analysis->run, child, &reading->childs_source, sections))
            continue;
        profile_load(profile, &reading->childs_source.record, analysis->query);
        profile->rank_process = reading->whole.process;
        profile->first_thread = next_thread;
        next_thread = threads_end(profile);
        worker->found_region |= profile->has_region;
        for (size_t i = 0; i < analysis->requests.count; i++) {
            const struct view *view = analysis->requests.rows[i]->choice.view;
            profile->query = &analysis->requests.rows[i]->query;
            if (view->options & TAKES_CHILDREN)
                view->add(&worker->folds[i], profile);
        }
    }
}

static void add_rank(struct worker *worker, struct reading *reading, const struct entry *entry)
{
    const struct analysis *analysis = worker->analysis;
    worker->found_region |= reading->whole.has_region;
    if (!worker->found_region && worker->nearest_regions.typed && worker->nearest_regions.count < 2)
        FOR_ROWS (region, reading->whole.regions)
            suggestions_offer(&worker->nearest_regions, region->name);
    unsigned cut_views = cut_profile(worker, reading, entry);
    reading->whole.has_vanished = entry_has_vanished(analysis->run, entry);
    add_children(worker, reading, entry);
    for (size_t i = 0; i < analysis->requests.count; i++) {
        const struct view *view = analysis->requests.rows[i]->choice.view;
        struct profile *profile = view->options & cut_views ? &reading->cut : &reading->whole;
        profile->query = &analysis->requests.rows[i]->query;
        if (view->add)
            view->add(&worker->folds[i], profile);
        fold_end_rank(&worker->folds[i], profile);
    }
}

static void read_item(struct worker *worker, struct reading *reading, size_t item,
                      struct section_set sections)
{
    struct analysis *analysis = worker->analysis;
    struct run *run = analysis->run;
    struct entry *entry = run_item(run, item);
    bool is_process = item < run->entries.count;
    bool chosen = is_process && worker->selection->chosen[item];
    if (!chosen && !analysis->visit)
        return;
    if (!run_read(run, entry, &reading->source, is_process ? sections : SECTIONS(.process = true)))
        return;
    if (is_process) {
        profile_load(&reading->whole, &reading->source.record, analysis->query);
        reading->whole.program_bit = UINT64_C(1) << selection_program(worker->selection, entry);
    }
    if (chosen)
        add_rank(worker, reading, entry);
    if (analysis->visit)
        analysis->visit(analysis->context, entry, &reading->source,
                        is_process ? &reading->whole : NULL);
}

void *worker_run(void *argument)
{
    struct worker *worker = argument;
    const struct analysis *analysis = worker->analysis;
    struct section_set sections = analysis->visit ? all_sections() : PROFILE_SECTIONS;
    FOR_ROWS (request, analysis->requests)
        sections_add(&sections, (*request)->choice.view->sections);
    if (query_has_window(analysis->query) || worker->selection->earliest)
        sections_add(&sections, WINDOW_SECTIONS);
    struct reading reading = {0};
    for (size_t first, end; parallel_take(worker->parallel, &first, &end);)
        for (size_t item = first; item < end; item++)
            read_item(worker, &reading, item, sections);
    profile_free(&reading.whole);
    profile_free(&reading.cut);
    profile_free(&reading.child);
    source_close(&reading.childs_source);
    window_free(&reading.window);
    source_close(&reading.source);
    return NULL;
}

void worker_merge(struct worker *into, const struct worker *from)
{
    into->found_region |= from->found_region;
    if (!into->nearest_regions.count)
        into->nearest_regions = from->nearest_regions;
    for (size_t i = 0; i < into->analysis->requests.count; i++)
        fold_merge(&into->folds[i], &from->folds[i]);
}

static void pack_fold(struct parcel *parcel, const struct fold *fold)
{
    PARCEL_PUT(parcel, fold->rows.items.count);
    FOR_ROWS (item, fold->rows.items) {
        const struct fold_row *row = *item;
        parcel_put(parcel, row, fold->rows.item_size);
        for (size_t i = 0; i < COUNT_OF(row->key.text); i++)
            parcel_put_text(parcel, row->key.text[i]);
        parcel_put_text(parcel, row->key.thread_name);
    }
}

static void unpack_fold(struct parcel *parcel, struct fold *fold)
{
    struct fold_row *row = xmalloc(fold->rows.item_size);
    size_t count;
    for (PARCEL_TAKE(parcel, count); count > 0; count--) {
        parcel_take(parcel, row, fold->rows.item_size);
        for (size_t i = 0; i < COUNT_OF(row->key.text); i++)
            row->key.text[i] = parcel_take_text(parcel);
        row->key.thread_name = parcel_take_text(parcel);
        fold_merge_row(fold, row);
    }
    free(row);
}

static void pack(struct parcel *parcel, const struct worker *worker)
{
    for (size_t i = 0; i < worker->analysis->requests.count; i++)
        pack_fold(parcel, &worker->folds[i]);
    symbols_pack(parcel);
    for (size_t item = worker->parallel->first; item < worker->parallel->end; item++) {
        const char *problem = run_item(worker->analysis->run, item)->problem;
        if (problem) {
            PARCEL_PUT(parcel, item);
            parcel_put_text(parcel, problem);
        }
    }
}

static void unpack(struct parcel *parcel, struct worker *worker)
{
    for (size_t i = 0; i < worker->analysis->requests.count; i++)
        unpack_fold(parcel, &worker->folds[i]);
    symbols_unpack(parcel);
    while (parcel->read < parcel->bytes.count) {
        size_t item;
        PARCEL_TAKE(parcel, item);
        run_note_damage(worker->analysis->run, run_item(worker->analysis->run, item),
                        parcel_take_text(parcel));
    }
}

void worker_gather(struct worker *worker)
{
    struct parcel parcel = {0};
    if (team.member > 0) {
        pack(&parcel, worker);
        team_send_to_first(&parcel, team.member);
    }
    for (size_t member = 1; team.member == 0 && member < team.size; member++) {
        team_send_to_first(&parcel, member);
        unpack(&parcel, worker);
    }
    free(parcel.bytes.rows);
}
