/* Walks the interrupted thread's stack from a signal handler. It reads no memory that it has not
 * checked. Where the unwind tables are missing, or lead to no call, it steps by a dry run of the
 * code, and failing that by generated code's frame pointer. */
#ifndef HPCPROF_RUNTIME_UNWIND_H
#define HPCPROF_RUNTIME_UNWIND_H

#include <ucontext.h>

#include "src/runtime/base/modules.h"
#include "src/runtime/base/unwind/cfi.h"

enum { STACK_DEPTH_MAX = 200, RULES_CACHED = 1024 };

struct stack_frame {
    const struct module *module; /* NULL for generated code */
    uintptr_t address;
    uintptr_t stack_pointer;
    bool is_exact; /* interrupted there, rather than returning there */
};

/* One thread's; too large for a signal's stack. */
struct unwinder {
    struct stack_frame frames[STACK_DEPTH_MAX]; /* the innermost first */
    size_t depth;
    bool reached_top;
    uint64_t unloads; /* module_unloads when the cache was last emptied */
    struct cached_rule {
        uintptr_t address;
        const struct module *module;
        struct step_rule rule;
        bool can_be_returned_to;
    } cache[RULES_CACHED];
};

void unwind(struct unwinder *unwinder, const ucontext_t *context);

#endif
