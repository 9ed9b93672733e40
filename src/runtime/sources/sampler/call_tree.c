#include "src/runtime/sources/sampler/call_tree.h"

#include "src/runtime/core/regions.h"

enum { PATHS_MAX = 12000, LEAVES_MAX = 16000, CELLS_MAX = 32000 };

static const char other[] = "(other)";

void call_tree_init(struct call_tree *tree)
{
    tree->node_index = tree->cell_index = &index_empty;
}

static uint64_t node_key(const struct call_node *parent, struct code_address address,
                         const char *label)
{
    uint64_t place = label ? (uintptr_t)label : address.offset << 2 | address.kind;
    uint64_t context = (uint64_t)(parent ? parent->number + 1 : 0) << 32 |
                       (address.module ? address.module->number : 0);
    context = (context + 1) * UINT64_C(0xd6e8feb86659fd93);
    return place ^ context ^ context >> 32;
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
    *node =
        (struct call_node){NULL, parent, address, label, tree->nodes ? tree->nodes->number + 1 : 0};
    module_use(address.module);
    LIST_PUSH(tree->nodes, node);
    return node;
}

static const struct call_node *other_node(struct call_tree *tree)
{
    return find_or_add(tree, NULL, (struct code_address){0}, other, SIZE_MAX);
}

const struct call_node *call_tree_child(struct call_tree *tree, const struct call_node *parent,
                                        struct code_address address, const char *label,
                                        bool is_leaf)
{
    const struct call_node *node = find_or_add(tree, parent, address, label, PATHS_MAX);
    if (!node && is_leaf)
        node = find_or_add(tree, other_node(tree), address, label, label ? SIZE_MAX : LEAVES_MAX);
    return node ? node : other_node(tree);
}

static uint64_t cell_key(const struct call_node *node, const struct region *region)
{
    return (uint64_t)(node->number + 1) << 20 | region->number;
}

void call_tree_add(struct call_tree *tree, const struct call_node *node,
                   const struct region *region, struct sample_weight weight)
{
    struct sample_cell *cell = node ? index_find(tree->cell_index, cell_key(node, region)) : NULL;
    if (node && !cell && tree->cell_index->count >= CELLS_MAX && (node = other_node(tree)))
        cell = index_find(tree->cell_index, cell_key(node, region));
    if (node && !cell &&
        (cell = index_add_new(&tree->cell_index, &tree->arena, cell_key(node, region),
                              sizeof *cell))) {
        cell->node = node;
        cell->region = region;
        LIST_PUSH(tree->cells, cell);
    }
    if (!cell)
        return;
    BUMP(cell->weight.samples, weight.samples);
    BUMP(cell->weight.ns, weight.ns);
    BUMP(cell->weight.events, weight.events);
}
