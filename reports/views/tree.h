/* Rows whose keys are paths: regions and call paths. */
#ifndef HPCPROF_REPORTS_TREE_H
#define HPCPROF_REPORTS_TREE_H

#include "reports/fold/keys.h"

struct tree_row {
    const struct fold_row *row;
    unsigned depth;
    const struct tree_node *node;
};

typedef ARRAY_OF(struct tree_row) tree_rows;

/* The fold's rows of kind 0, each after its parent; siblings by falling sum of `statistic`. The
 * caller frees the array. */
tree_rows tree_order(const struct fold *fold, int statistic);

#endif
