/* Steps aside from the program for anything long or deep. Its thread may be on a stack of a few
 * kilobytes, be about to be cancelled, or get a signal whose handler never returns. */
#ifndef HPCPROF_RUNTIME_ASIDE_H
#define HPCPROF_RUNTIME_ASIDE_H

#include "src/runtime/base/sharing.h"

/* A stack of ours, above a guard page. They are kept for reuse, and never unmapped. */
struct own_stack {
    struct own_stack *next;
    struct lock taken;
    char *base;
};

enum { OWN_STACK_BYTES = 256 * 1024 - 8192 };

/* NULL if memory ran out. Safe in a signal handler. */
struct own_stack *own_stack_take(void);
void own_stack_return(struct own_stack *stack);

/* A fork frees every stack; this keeps one that the child's thread still uses. */
void own_stack_keep_in_child(struct own_stack *stack);

static inline bool own_stack_holds(const struct own_stack *stack, uintptr_t address)
{
    return stack && address - (uintptr_t)stack->base < OWN_STACK_BYTES;
}

/* What our code blocks: all signals but those whose handler holds itself back; see relay.h. */
extern uint64_t aside_mask __attribute__((visibility("hidden")));

/* Calls the function on a stack of ours, with handlers and cancellation held off. It nests, is
 * safe in a signal handler, and keeps errno. */
void aside_run(void (*function)(void *), void *argument);
bool aside_is_running(void);

#endif
