/* What a dry run needs to know of a processor's instructions, and what it offers them. */
#ifndef HPCPROF_RUNTIME_INSTRUCTIONS_H
#define HPCPROF_RUNTIME_INSTRUCTIONS_H

#include "src/runtime/base/unwind/cfi.h"
#include "src/runtime/base/unwind/dry_run.h"

enum { STORES_KEPT = 16 };

/* One path through a function. It never writes to the program's memory: what it would have stored
 * is noted here, and a load looks here first. */
struct dry_run {
    struct processor processor;
    struct checked_pages *checked;
    struct {
        uintptr_t address, value;
    } stores[STORES_KEPT]; /* the first that it would have made, which are a prologue's */
    size_t store_count;
};

enum flow {
    FLOW_ONWARD,  /* to the processor's pc */
    FLOW_CALL,    /* likewise, past a call */
    FLOW_BRANCH,  /* likewise, or else to the target */
    FLOW_RETURN,  /* the processor is back in the caller */
    FLOW_UNKNOWN, /* a computed jump, a trap, or no instruction at all */
};

/* Applies the instruction at the processor's pc, and moves that on. `target` is for FLOW_BRANCH. */
enum flow instruction_apply(struct dry_run *run, uintptr_t *target);

/* NOT_KNOWN if the word cannot be read. */
uintptr_t dry_run_load(struct dry_run *run, uintptr_t address);
void dry_run_store(struct dry_run *run, uintptr_t address, uintptr_t value);

/* What is not known stays so. */
static inline uintptr_t known_plus(uintptr_t value, intptr_t offset)
{
    return value == NOT_KNOWN ? NOT_KNOWN : value + (uintptr_t)offset;
}

#endif
