/* Walks the interrupted thread's stack from a signal handler. It reads no memory that it has not
 * checked. Where the unwind tables are missing, or lead to no call, it steps by a dry run of the
 * code, and failing that by generated code's frame pointer. */
#ifndef HPCPROF_RUNTIME_UNWIND_H
#define HPCPROF_RUNTIME_UNWIND_H

#include <ucontext.h>

#include "src/runtime/base/modules.h"
#include "src/runtime/base/unwind/cfi.h"

enum { STACK_DEPTH_MAX = 200, RULE_SLOT_BITS = 10, RULES_CACHED = 1 << RULE_SLOT_BITS };

struct stack_frame {
    const struct module *module; /* NULL for generated code */
    uintptr_t address;
    uintptr_t stack_pointer;
    bool is_exact; /* interrupted there, rather than returning there */
};

/* What is known of an address in the code. Samples meet the same few again and again, and reading
 * the tables is most of a walk's cost, so each thread keeps these by a hash of the address. A new
 * one replaces whatever was in its slot. */
struct cached_rule {
    uintptr_t address;
    const struct module *module;
    struct step_rule rule;
    bool can_be_returned_to; /* no need to look for a call before it */
};

/* One thread's; too large for a signal's stack. Starts zeroed. */
struct unwinder {
    struct stack_frame frames[STACK_DEPTH_MAX]; /* the innermost first */
    size_t depth;
    bool reached_top; /* the last frame is the thread's first */
    uint64_t unloads; /* module_unloads when the cache was last emptied */
    struct cached_rule cache[RULES_CACHED];
};

void unwind(struct unwinder *unwinder, const ucontext_t *context);

#endif
