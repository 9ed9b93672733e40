/* Rows whose keys are paths: regions and call paths. */
#ifndef HPCPROF_REPORTS_TREE_H
#define HPCPROF_REPORTS_TREE_H

#include "reports/views/view.h"

/* What the texts of such a key are. */
enum { TREE_PATH, TREE_PARENT, TREE_NAME, TREE_DETAIL };

static inline struct key region_key(const struct profile_region *region)
{
    return (struct key){.text = {region->path, region->parent_path, region->name, region->domain}};
}

/* A region that was only passed through while paused or filtered out has nothing to show. */
static inline bool region_is_shown(const struct profile *profile, size_t region)
{
    const struct region_row *row = &profile->record->regions.rows[region];
    return profile->regions.rows[region].selected && (row->calls || row->time_ns);
}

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
