/* A thread's sampled call paths, and their weights in each region. Only the thread writes it, from
 * its signal handler or with samples held off. */
#ifndef HPCPROF_RUNTIME_CALL_TREE_H
#define HPCPROF_RUNTIME_CALL_TREE_H

#include "src/runtime/base/index.h"
#include "src/runtime/base/modules.h"

struct region;

struct call_node {
    struct call_node *next;
    const struct call_node *parent;
    struct code_address address;
    const char *label; /* for what is not code: an MPI call, [kernel] */
    uint32_t number;   /* within its tree; parents have lower ones */
};

struct sample_weight {
    uint64_t samples, ns, events;
};

struct sample_cell {
    struct sample_cell *next;
    const struct call_node *node;
    const struct region *region;
    struct sample_weight weight;
};

struct call_tree {
    struct call_node *nodes;
    struct sample_cell *cells;
    struct index *node_index, *cell_index;
    struct arena arena;
};

void call_tree_init(struct call_tree *tree);

enum node_role { AS_CALLER, AS_LEAF };

/* The child for code, or for a label that stays where it is. `parent` may be NULL. Past the tree's
 * cap, new callers fold into (other), and later new leaves too. NULL if memory ran out. */
const struct call_node *call_tree_code(struct call_tree *tree, const struct call_node *parent,
                                       struct code_address address, enum node_role role);
const struct call_node *call_tree_label(struct call_tree *tree, const struct call_node *parent,
                                        const char *label, enum node_role role);

/* Does nothing if `node` is NULL. */
void call_tree_add(struct call_tree *tree, const struct call_node *node,
                   const struct region *region, struct sample_weight weight);

#endif
