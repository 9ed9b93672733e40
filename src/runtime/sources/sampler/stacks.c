#include "src/runtime/sources/sampler/stacks.h"

#include "src/runtime/core/calls/interruptions.h"

/* The modules whose frames are hidden. */
static struct {
    const struct module *profiler, *c_library;
} hidden;

void stacks_start(void)
{
    hidden.profiler = module_at((uintptr_t)stacks_start);
    FOR_LIST (module, modules)
        if (starts_with(file_name_of(module->path), "libc.so"))
            hidden.c_library = module;
}

static bool is_same_place(struct code_address a, struct code_address b)
{
    return a.module == b.module && a.offset == b.offset && a.kind == b.kind;
}

/* A recursion, and a run of frames in generated code, are each one node. */
static const struct call_node *add_frame(struct call_tree *tree, const struct call_node *parent,
                                         const struct stack_frame *frame, enum node_role role)
{
    static const char generated[] = "[generated code]";
    if (!frame->module) {
        bool continues = parent && parent->label == generated;
        return continues ? parent : call_tree_label(tree, parent, generated, role);
    }
    struct code_address address = {.module = frame->module,
                                   .offset = frame->address - frame->module->bias,
                                   .kind = frame->is_exact ? ADDRESS_EXACT : ADDRESS_RETURN};
    bool recurs = parent && is_same_place(parent->address, address);
    return recurs ? parent : call_tree_code(tree, parent, address, role);
}

/* The position of the frame that made the open MPI call, past MPI's, ours and the bindings'. */
static size_t caller_of_open_call(const struct unwinder *stack, const struct thread *thread)
{
    size_t position = 0;
    for (; position < stack->depth; position++) {
        const struct stack_frame *frame = &stack->frames[position];
        if (frame->stack_pointer >= thread->call_frame && !module_is_binding(frame->module))
            break;
    }
    return position;
}

/* The position just past the outermost frame that is worth showing: not the entry point, nor the C
 * library's frames below it. */
static size_t outer_end(const struct unwinder *stack, size_t innermost)
{
    size_t end = stack->depth, least = innermost + 1;
    if (!stack->reached_top || end <= least)
        return end;
    end--;
    while (end > least && stack->frames[end - 1].module == hidden.c_library)
        end--;
    return end;
}

static bool is_in_mpi(const struct stack_frame *frame)
{
    return frame->module && frame->module->is_mpi;
}

/* From the outermost frame down to `innermost`, which gets the role. If a callback of the user's
 * has interrupted an MPI call, MPI's frames between the wrapper and the callback are left out. */
static const struct call_node *add_frames(struct call_tree *tree, const struct unwinder *stack,
                                          size_t innermost, enum node_role role)
{
    const struct call_node *node = NULL;
    if (!stack->reached_top)
        node = call_tree_label(tree, NULL, INCOMPLETE_LABEL, AS_CALLER);
    bool is_under_wrapper = false;
    for (size_t i = outer_end(stack, innermost); i-- > innermost;) {
        const struct stack_frame *frame = &stack->frames[i];
        bool has_callee = i > 0;
        if (frame->module == hidden.profiler)
            is_under_wrapper |= has_callee && is_in_mpi(frame - 1);
        else if (!(is_under_wrapper && has_callee && is_in_mpi(frame)))
            node = add_frame(tree, node, frame, i == innermost ? role : AS_CALLER);
    }
    return node;
}

static const struct call_node *
path_of_open_call(struct call_tree *tree, const struct unwinder *stack, const struct thread *thread)
{
    const struct site *site = thread->call_site;
    size_t caller = caller_of_open_call(stack, thread);
    const struct call_node *node = add_frames(tree, stack, caller, AS_CALLER);
    /* A function that jumped to MPI has no frame, and the walk may have ended inside MPI. */
    bool caller_is_missing =
        site->address.kind == ADDRESS_TAIL_CALL || (caller == stack->depth && site->address.module);
    if (caller_is_missing)
        node = call_tree_code(tree, node, site->address, AS_CALLER);
    return call_tree_label(tree, node, site->function->name, AS_LEAF);
}

bool stacks_have_memory(struct sampler *sampler)
{
    if (!sampler->walk)
        sampler->walk = arena_take(&sampler->tree.arena, sizeof *sampler->walk);
    return sampler->walk != NULL;
}

const struct call_node *stacks_find_path(struct thread *thread, const ucontext_t *context)
{
    struct sampler *sampler = sampler_of(thread);
    if (!stacks_have_memory(sampler))
        return NULL;
    const struct unwinder *stack = &sampler->walk->unwinder;
    unwind(&sampler->walk->unwinder, context);
    interruption_check_sample(thread, stack);
    if (thread->call_frame)
        return path_of_open_call(&sampler->tree, stack, thread);
    if (thread->wait_label)
        return call_tree_label(&sampler->tree, NULL, thread->wait_label, AS_LEAF);
    if (stack->frames[0].module == hidden.profiler)
        return NULL;
    return add_frames(&sampler->tree, stack, 0, AS_LEAF);
}
