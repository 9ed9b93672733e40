#include "reports/views/all_views.h"
#include "reports/views/samples.h"

enum { FUNCTION, MODULE, LOCATION, FILE_PATH };
enum { MPI_NS = SAMPLE_STATISTICS, STATISTICS };

static struct key key_of(const struct stack_node *node, bool by_line)
{
    return (struct key){.text = {[FUNCTION] = node->code->function,
                                 [MODULE] = node->module,
                                 [LOCATION] = by_line ? node->code->location : NULL,
                                 [FILE_PATH] = by_line ? node->code->file : NULL}};
}

/* A recursive function's time is counted where it is outermost. */
static bool recurs(const struct stacks *stacks, const struct stack_node *node, bool by_line)
{
    for (int32_t above = node->parent; above != NO_NODE; above = stacks->nodes.rows[above].parent) {
        const struct stack_node *caller = &stacks->nodes.rows[above];
        if (caller->code->function == node->code->function && caller->module == node->module &&
            (!by_line || caller->code->location == node->code->location))
            return true;
    }
    return false;
}

static void add(struct fold *fold, struct profile *profile)
{
    const struct stacks *stacks = profile_stacks(profile);
    bool by_line = profile->query->by == BY_LINE;
    FOR_ROWS (node, stacks->nodes) {
        struct fold_row *row = fold_row(fold, profile, node->thread, key_of(node, by_line));
        bool is_inner = recurs(stacks, node, by_line);
        samples_add_weights(row, profile, node->self, is_inner ? (struct weight){0} : node->total);
        fold_add(row, MPI_NS, is_inner || profile_is_child(profile) ? 0 : node->mpi_ns);
    }
    samples_add_method(fold, profile);
}

/* The total counts so little in a row's weight that it only orders the functions that have no time
 * of their own. */
#define TIE_BREAKER 1e-12

static void finish(struct sheet *sheet)
{
    bool on_event = samples_explain(sheet);
    unsigned for_time = on_event ? NOT_IN_TEXT : 0, for_events = on_event ? 0 : OMITTED;
    unsigned for_spread =
        sheet->coverage->ranks > 1 && !sheet->query->per_rank ? for_time : NOT_IN_TEXT;
    const struct column columns[] = {
        {"function"},
        {"module"},
        {"location", PLAIN, sheet->query->by == BY_LINE ? 0 : OMITTED},
        {"self_s", SECONDS, for_time},
        {"total_s", SECONDS, for_time},
        {"samples"},
        {"self_events", PLAIN, for_events},
        {"total_events", PLAIN, for_events},
        {"self_min_s", SECONDS, NOT_IN_TEXT},
        {"self_mean_s", SECONDS, NOT_IN_TEXT},
        {"self_max_s", SECONDS, for_spread},
        {"slowest_rank", PLAIN, for_spread},
        {"mpi_s", SECONDS, NOT_IN_TEXT},
        {"children_s", SECONDS, NOT_IN_TEXT},
    };
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0) {
        const struct statistic *self = &row->statistics[SELF_NS];
        uint64_t able = sheet_ranks_able(sheet, row);
        double weight = on_event ? sum_of(row, SELF_EVENTS)
                                 : sum_of(row, SELF_NS) + TIE_BREAKER * sum_of(row, TOTAL_NS);
        SHEET_ADD(sheet, &row->key, weight, text_value(row->key.text[FUNCTION]),
                  text_value(row->key.text[MODULE]), text_value(row->key.text[LOCATION]),
                  value_if(!on_event, seconds_value(sum_of(row, SELF_NS))),
                  value_if(!on_event, seconds_value(sum_of(row, TOTAL_NS))),
                  total_value(row, SAMPLES), total_value(row, SELF_EVENTS),
                  total_value(row, TOTAL_EVENTS),
                  value_if(!on_event, seconds_value(row->ranks < able ? 0 : (double)self->min)),
                  value_if(!on_event, seconds_value(sum_of(row, SELF_NS) / (double)able)),
                  value_if(!on_event, seconds_value((double)self->max)),
                  value_if(self->max, integer_value(self->max_rank)),
                  value_if(!on_event, seconds_value(sum_of(row, MPI_NS))),
                  value_if(!on_event, seconds_value(sum_of(row, CHILDREN_NS))));
    }
    sheet_sort(sheet);
}

const struct view hotspots_view = {
    .name = "hotspots",
    .help = "sampled CPU time by function or line",
    .options = TAKES_PER_THREAD | TAKES_BY_LINE | TAKES_CHILDREN,
    .sections = {.samples = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .page = PAGE_PARTS({.name = "hotspots", .scopes = OF_ANY, .rows_max = 400}),
};
