#include "reports/views/tree.h"

/* Rows that differ only in detail share a node. */
struct tree_node {
    struct node_key {
        uint64_t rank, thread;
        const char *path;
    } key;
    const char *parent_path;
    const struct tree_node *parent;
    unsigned depth;
    double weight;
};

static int compare_siblings(const struct tree_node *x, const struct tree_node *y)
{
    if (x->key.rank != y->key.rank)
        return COMPARE(x->key.rank, y->key.rank);
    if (x->key.thread != y->key.thread)
        return COMPARE(x->key.thread, y->key.thread);
    return x->weight != y->weight ? COMPARE(y->weight, x->weight)
                                  : strcmp(x->key.path, y->key.path);
}

/* An ancestor comes before its descendants. Any other two rows go as do their ancestors at the
 * point where their paths part. */
static int by_place(const void *a, const void *b)
{
    const struct tree_row *first = a, *second = b;
    const struct tree_node *x = first->node, *y = second->node;
    while (x->depth > y->depth)
        x = x->parent;
    while (y->depth > x->depth)
        y = y->parent;
    if (x == y && first->depth != second->depth)
        return COMPARE(first->depth, second->depth);
    if (x == y) {
        const struct key *first_key = &first->row->key, *second_key = &second->row->key;
        int order = compare_texts(first_key->text[TREE_DETAIL], second_key->text[TREE_DETAIL]);
        return order ? order : COMPARE(first_key->number[0], second_key->number[0]);
    }
    while (x->parent != y->parent) {
        x = x->parent;
        y = y->parent;
    }
    return compare_siblings(x, y);
}

tree_rows tree_order(const struct fold *fold, int statistic)
{
    struct map nodes = MAP_OF(struct tree_node);
    tree_rows rows = {0};
    for (size_t i = 0; i < fold->rows.items.count; i++) {
        const struct fold_row *row = fold->rows.items.rows[i];
        if (row->key.kind != 0)
            continue;
        struct tree_node *node = map_obtain(
            &nodes, &(struct node_key){row->key.rank, row->key.thread, row->key.text[TREE_PATH]});
        node->parent_path = row->key.text[TREE_PARENT];
        node->weight = LARGER(node->weight, sum_of(row, statistic));
        ARRAY_PUSH(rows, (struct tree_row){.row = row, .node = node});
    }
    for (size_t i = 0; i < nodes.items.count; i++) {
        struct tree_node *node = nodes.items.rows[i];
        node->parent = map_find(
            &nodes, &(struct node_key){node->key.rank, node->key.thread, node->parent_path});
    }
    for (size_t i = 0; i < nodes.items.count; i++) {
        struct tree_node *node = nodes.items.rows[i];
        for (const struct tree_node *above = node->parent; above; above = above->parent)
            node->depth++;
    }
    FOR_ROWS (row, rows)
        row->depth = row->node->depth;
    ARRAY_SORT(rows, by_place);
    map_clear(&nodes);
    return rows;
}
