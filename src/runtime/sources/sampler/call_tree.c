#include "src/runtime/sources/sampler/call_tree.h"

#include "src/runtime/core/regions.h"

enum { PATHS_MAX = 12000, LEAVES_MAX = 16000, CELLS_MAX = 32000 };

static const char other[] = "(other)";

void call_tree_init(struct call_tree *tree)
{
    tree->node_index = tree->cell_index = &index_empty;
}

/* A hash of all that tells nodes apart, wide enough that two never share one in practice. */
static uint64_t node_key(const struct call_node *parent, struct code_address address,
                         const char *label)
{
    enum { KIND_BITS = 2, HALF_WORD = 32 };
    uint64_t place = label ? (uintptr_t)label : address.offset << KIND_BITS | address.kind;
    uint64_t parents_number = parent ? parent->number + 1 : 0;
    uint64_t context = parents_number << HALF_WORD | module_row_of(address.module);
    uint64_t mixed = (context + 1) * MIXING_MULTIPLIER;
    return place ^ mixed ^ mixed >> HALF_WORD;
}

static const struct call_node *find_or_add(struct call_tree *tree, const struct call_node *parent,
                                           struct code_address address, const char *label,
                                           size_t cap)
{
    uint64_t key = node_key(parent, address, label);
    struct call_node *node = index_find(tree->node_index, key);
    if (node || tree->node_index->count >= cap ||
        !(node = index_add_new(&tree->node_index, &tree->arena, key, sizeof *node)))
        return node;
    *node = (struct call_node){.parent = parent,
                               .address = address,
                               .label = label,
                               .number = tree->nodes ? tree->nodes->number + 1 : 0};
    module_use(address.module);
    LIST_PUSH(tree->nodes, node);
    return node;
}

static const struct call_node *other_node(struct call_tree *tree)
{
    return find_or_add(tree, NULL, (struct code_address){0}, other, SIZE_MAX);
}

static const struct call_node *child(struct call_tree *tree, const struct call_node *parent,
                                     struct code_address address, const char *label,
                                     enum node_role role)
{
    const struct call_node *node = find_or_add(tree, parent, address, label, PATHS_MAX);
    if (!node && role == AS_LEAF)
        node = find_or_add(tree, other_node(tree), address, label, label ? SIZE_MAX : LEAVES_MAX);
    return node ? node : other_node(tree);
}

const struct call_node *call_tree_code(struct call_tree *tree, const struct call_node *parent,
                                       struct code_address address, enum node_role role)
{
    return child(tree, parent, address, NULL, role);
}

const struct call_node *call_tree_label(struct call_tree *tree, const struct call_node *parent,
                                        const char *label, enum node_role role)
{
    return child(tree, parent, (struct code_address){0}, label, role);
}

static uint64_t cell_key(const struct call_node *node, const struct region *region)
{
    enum { REGION_NUMBER_BITS = 20 };
    return (uint64_t)(node->number + 1) << REGION_NUMBER_BITS | region->number;
}

/* NULL if memory ran out. */
static struct sample_cell *obtain_cell(struct call_tree *tree, const struct call_node *node,
                                       const struct region *region)
{
    struct sample_cell *cell = index_find(tree->cell_index, cell_key(node, region));
    if (cell)
        return cell;
    if (tree->cell_index->count >= CELLS_MAX && node->label != other) {
        const struct call_node *folded = other_node(tree);
        return folded ? obtain_cell(tree, folded, region) : NULL;
    }
    cell = index_add_new(&tree->cell_index, &tree->arena, cell_key(node, region), sizeof *cell);
    if (!cell)
        return NULL;
    cell->node = node;
    cell->region = region;
    LIST_PUSH(tree->cells, cell);
    return cell;
}

void call_tree_add(struct call_tree *tree, const struct call_node *node,
                   const struct region *region, struct sample_weight weight)
{
    struct sample_cell *cell = node ? obtain_cell(tree, node, region) : NULL;
    if (!cell)
        return;
    BUMP(cell->weight.samples, weight.samples);
    BUMP(cell->weight.ns, weight.ns);
    BUMP(cell->weight.events, weight.events);
}
