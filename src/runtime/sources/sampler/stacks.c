#include "src/runtime/sources/sampler/stacks.h"

static const struct module *profiler, *c_library;

void stacks_start(void)
{
    profiler = module_at((uintptr_t)stacks_start);
    FOR_LIST (module, modules)
        if (starts_with(file_name_of(module->path), "libc.so"))
            c_library = module;
}

static const struct call_node *add_frame(struct call_tree *tree, const struct call_node *parent,
                                         const struct stack_frame *frame, bool is_leaf)
{
    static const char generated[] = "[generated code]";
    if (!frame->module)
        return parent && parent->label == generated
                   ? parent
                   : call_tree_child(tree, parent, (struct code_address){0}, generated, is_leaf);
    struct code_address address = {frame->module, frame->address - frame->module->bias,
                                   frame->is_exact ? ADDRESS_EXACT : ADDRESS_RETURN};
    bool recurs = parent && parent->address.module == address.module &&
                  parent->address.offset == address.offset && parent->address.kind == address.kind;
    return recurs ? parent : call_tree_child(tree, parent, address, NULL, is_leaf);
}

/* The position just past the outermost frame that is worth showing. */
static size_t outer_end(const struct unwinder *stack, size_t innermost)
{
    size_t end = stack->depth;
    for (bool is_entry = stack->reached_top; stack->reached_top && end > innermost + 1;
         is_entry = false) {
        if (!is_entry && stack->frames[end - 1].module != c_library)
            break;
        end--;
    }
    return end;
}

const struct call_node *stacks_find_node(struct call_tree *tree, const struct unwinder *stack,
                                         const struct thread *thread)
{
    const struct stack_frame *frames = stack->frames;
    const struct site *site = thread->call_frame ? thread->call_site : NULL;
    size_t innermost = 0;
    if (thread->openmp.is_waiting && !site)
        return call_tree_child(tree, NULL, (struct code_address){0}, OPENMP_WAIT_LABEL, true);
    if (!site && frames[0].module == profiler)
        return NULL;
    while (site && innermost < stack->depth &&
           (frames[innermost].stack_pointer < thread->call_frame ||
            (frames[innermost].module && frames[innermost].module->is_binding)))
        innermost++;

    const struct call_node *node = NULL;
    if (!stack->reached_top)
        node = call_tree_child(tree, NULL, (struct code_address){0}, INCOMPLETE_LABEL, false);
    bool is_under_wrapper = false; /* a callback has interrupted that call */
    for (size_t i = outer_end(stack, innermost); i-- > innermost;) {
        const struct module *module = frames[i].module;
        if (module == profiler)
            is_under_wrapper |= i > 0 && frames[i - 1].module && frames[i - 1].module->is_mpi;
        else if (!(is_under_wrapper && i > 0 && module && module->is_mpi))
            node = add_frame(tree, node, &frames[i], !site && i == 0);
    }
    if (!site)
        return node;
    if (site->address.kind == ADDRESS_TAIL_CALL ||
        (innermost == stack->depth && site->address.module))
        node = call_tree_child(tree, node, site->address, NULL, false);
    return call_tree_child(tree, node, (struct code_address){0}, site->function->name, true);
}
