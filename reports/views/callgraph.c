#include "reports/views/all_views.h"
#include "reports/views/samples.h"
#include "reports/views/tree.h"

#define SEPARATOR ';'

static struct fold_row *row_below(struct fold *fold, struct profile *profile,
                                  const char *parent_path, const struct stack_node *node)
{
    const char *path = profile_join(profile, parent_path, SEPARATOR, node->code->function);
    return fold_row(fold, profile, node->thread,
                    (struct key){.text = {path, parent_path, node->code->function}});
}

static void add_top_down(struct fold *fold, struct profile *profile, const struct stacks *stacks)
{
    const char **node_paths = xcalloc(stacks->nodes.count + 1, sizeof *node_paths);
    FOR_ROWS (node, stacks->nodes) {
        struct fold_row *row = row_below(
            fold, profile, node->parent == NO_NODE ? NULL : node_paths[node->parent], node);
        node_paths[node - stacks->nodes.rows] = row->key.text[TREE_PATH];
        samples_add_weights(row, profile, node->self, node->total);
    }
    free(node_paths);
}

/* A path starts at the function that was running; each caller gets the part that came through it.
 */
static void add_bottom_up(struct fold *fold, struct profile *profile, const struct stacks *stacks)
{
    FOR_ROWS (leaf, stacks->nodes) {
        const char *path = NULL;
        for (const struct stack_node *node = leaf; node && (leaf->self.samples || leaf->self.ns);
             node = node->parent == NO_NODE ? NULL : &stacks->nodes.rows[node->parent]) {
            struct fold_row *row = row_below(fold, profile, path, node);
            samples_add_weights(row, profile, node == leaf ? leaf->self : (struct weight){0},
                                leaf->self);
            path = row->key.text[TREE_PATH];
        }
    }
}

static void add(struct fold *fold, struct profile *profile)
{
    if (profile->query->by == BY_CALLER)
        add_bottom_up(fold, profile, profile_stacks(profile));
    else
        add_top_down(fold, profile, profile_stacks(profile));
    samples_add_method(fold, profile);
}

static void finish(struct sheet *sheet)
{
    bool on_event = samples_explain(sheet);
    unsigned for_time = on_event ? NOT_IN_TEXT : 0, for_events = on_event ? 0 : OMITTED;
    const struct column columns[] = {
        {"path", PLAIN, NOT_IN_TEXT},
        {"function", PLAIN, INDENTED},
        {"self_s", SECONDS, for_time},
        {"total_s", SECONDS, for_time},
        {"samples"},
        {"self_events", PLAIN, for_events},
        {"total_events", PLAIN, for_events},
        {"total_max_s", SECONDS, NOT_IN_TEXT},
        {"children_s", SECONDS, NOT_IN_TEXT},
    };
    SHEET_BEGIN(sheet, columns);
    int measure = on_event ? TOTAL_EVENTS : TOTAL_NS;
    tree_rows rows = tree_order(sheet->fold, measure);
    FOR_ROWS (at, rows) {
        const struct fold_row *row = at->row;
        SHEET_ADD(sheet, &row->key, sum_of(row, measure), text_value(row->key.text[TREE_PATH]),
                  text_value(row->key.text[TREE_NAME]),
                  value_if(!on_event, seconds_value(sum_of(row, SELF_NS))),
                  value_if(!on_event, seconds_value(sum_of(row, TOTAL_NS))),
                  total_value(row, SAMPLES), total_value(row, SELF_EVENTS),
                  total_value(row, TOTAL_EVENTS),
                  value_if(!on_event, seconds_value(max_of(row, TOTAL_NS))),
                  value_if(!on_event, seconds_value(sum_of(row, CHILDREN_NS))))
            ->depth = at->depth;
    }
    free(rows.rows);
}

const struct view callgraph_view = {
    .name = "callgraph",
    .help = "sampled CPU time by call path",
    .options = TAKES_PER_THREAD | TAKES_CALLERS | TAKES_CHILDREN,
    .sections = {.samples = true},
    .statistic_count = SAMPLE_STATISTICS,
    .add = add,
    .finish = finish,
    .page =
        PAGE_PARTS({.name = "callgraph", .scopes = OF_ANY, .rows_max = 3200, .left_out = "path"}),
};
