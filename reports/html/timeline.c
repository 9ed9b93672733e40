#include "reports/html/timeline.h"

#include "reports/trace/walk.h"

/* A lane is a track of the trace, with a row of bars for each depth of nesting. Each span starts as
 * a bar of its own. Whenever there are too many, the grain doubles and neighbours within it are
 * joined, so a trace of any length is read once, in bounded memory. */
enum { BARS_MAX = 100000, LANES_MAX = 128, DEPTHS_MAX = 12, FINEST_GRAIN_NS = 256 };

struct bar {
    uint64_t start_ns, end_ns, busy_ns, spans;
    uint64_t longest_ns; /* the longest span gives its name */
    uint32_t name;
};

typedef ARRAY_OF(struct bar) bars;

struct lane {
    uint64_t rank;
    const char *name;
    bars depths[DEPTHS_MAX];
};

struct label {
    struct label_key {
        const char *name;
        uint64_t kind;
    } key;
    uint32_t number; /* from 1; 0 while it is new */
};

struct timeline {
    ARRAY_OF(struct lane *) lanes;
    struct map labels;
    uint64_t grain_ns; /* neighbours that fit within this become one bar */
    size_t bar_count, lanes_omitted, lanes_per_rank;
};

/* Returns whether the row has grown. */
static bool place_bar(bars *row, struct bar bar, uint64_t grain_ns)
{
    if (!row->count || bar.end_ns - row->rows[row->count - 1].start_ns >= grain_ns) {
        ARRAY_PUSH(*row, bar);
        return true;
    }
    struct bar *last = &row->rows[row->count - 1];
    last->end_ns = bar.end_ns;
    last->busy_ns += bar.busy_ns;
    last->spans += bar.spans;
    if (bar.longest_ns > last->longest_ns) {
        last->longest_ns = bar.longest_ns;
        last->name = bar.name;
    }
    return false;
}

static void coarsen(struct timeline *timeline)
{
    timeline->grain_ns = LARGER(2 * timeline->grain_ns, FINEST_GRAIN_NS);
    timeline->bar_count = 0;
    FOR_ROWS (lane, timeline->lanes)
        for (bars *row = (*lane)->depths; row < (*lane)->depths + DEPTHS_MAX; row++) {
            size_t count = row->count;
            row->count = 0;
            for (size_t i = 0; i < count; i++)
                if (place_bar(row, row->rows[i], timeline->grain_ns))
                    timeline->bar_count++;
        }
}

static void open_track(void *context, struct track *track)
{
    struct timeline *timeline = context;
    if (track->number >= timeline->lanes_per_rank) {
        timeline->lanes_omitted++;
        return;
    }
    struct lane *lane = track->listeners_own = xcalloc(1, sizeof *lane);
    lane->rank = track->process->rank;
    lane->name = track->name;
    ARRAY_PUSH(timeline->lanes, lane);
}

static void leave(void *context, struct track *track, const struct span *span)
{
    struct timeline *timeline = context;
    struct lane *lane = track->listeners_own;
    if (!lane || span->depth >= DEPTHS_MAX)
        return;
    struct label *label =
        map_obtain(&timeline->labels, &(struct label_key){span->name, span->kind});
    if (!label->number)
        label->number = (uint32_t)timeline->labels.items.count;
    uint64_t ns = span->end_ns - span->start_ns;
    struct bar bar = {.start_ns = span->start_ns,
                      .end_ns = span->end_ns,
                      .busy_ns = ns,
                      .spans = 1,
                      .longest_ns = ns,
                      .name = label->number - 1};
    if (place_bar(&lane->depths[span->depth], bar, timeline->grain_ns))
        timeline->bar_count++;
    while (timeline->bar_count > BARS_MAX)
        coarsen(timeline);
}

static json_t *json_of_bars(const bars *row)
{
    json_t *numbers = json_array();
    uint64_t now_ns = 0;
    FOR_ROWS (bar, *row) {
        uint64_t ns = bar->end_ns - bar->start_ns;
        uint64_t fields[] = {difference(bar->start_ns, now_ns), ns, bar->name, bar->spans,
                             ns ? (uint64_t)(100 * (double)bar->busy_ns / (double)ns) : 100};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            json_array_append_new(numbers, json_integer((json_int_t)fields[i]));
        now_ns = bar->end_ns;
    }
    return numbers;
}

/* Frees the lane. An empty one gives NULL. */
static json_t *json_of_lane(struct lane *lane)
{
    size_t depths = DEPTHS_MAX;
    while (depths > 0 && !lane->depths[depths - 1].count)
        depths--;
    json_t *rows = json_array();
    for (size_t depth = 0; depth < depths; depth++) {
        json_array_append_new(rows, json_of_bars(&lane->depths[depth]));
        free(lane->depths[depth].rows);
    }
    json_t *object = json_pack("{sI so so}", "rank", (json_int_t)lane->rank, "name",
                               json_of_text(lane->name), "bars", rows);
    free(lane);
    if (depths)
        return object;
    json_decref(object);
    return NULL;
}

json_t *timeline_of(const struct analysis *analysis, const struct rank_set *ranks)
{
    struct selection selection;
    selection_make(&selection, analysis->run, analysis->query);
    struct timeline timeline = {.labels = MAP_OF(struct label),
                                .lanes_per_rank = LANES_MAX / LARGER(rank_set_size(ranks), 1)};
    bool is_traced = trace_was_recorded(&selection);
    if (is_traced)
        trace_walk(
            &selection, ranks,
            &(struct trace_listener){.open = open_track, .leave = leave, .context = &timeline});
    selection_free(&selection);
    if (!is_traced)
        return json_null();

    json_t *names = json_array(), *lanes = json_array();
    FOR_ROWS (item, timeline.labels.items) {
        const struct label *label = *item;
        json_array_append_new(names, json_pack("[os]", json_of_text(label->key.name),
                                               span_categories[label->key.kind]));
    }
    FOR_ROWS (lane, timeline.lanes)
        json_array_append_new(lanes, json_of_lane(*lane));
    free(timeline.lanes.rows);
    map_clear(&timeline.labels);
    return json_pack("{so so sI}", "names", names, "lanes", lanes, "omitted",
                     (json_int_t)timeline.lanes_omitted);
}
