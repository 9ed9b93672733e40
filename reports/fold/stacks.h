/* A rank's samples within the selection, as a tree of named functions with inlining undone. */
#ifndef HPCPROF_REPORTS_STACKS_H
#define HPCPROF_REPORTS_STACKS_H

#include "reports/symbols/symbols.h"

struct weight {
    uint64_t samples, ns, events;
};

enum { NO_PARENT = -1 };

/* A parent comes before its children. Only nodes with some weight under them are there. */
struct stack_node {
    int32_t parent;
    struct code_frame code;
    const char *module; /* NULL for a label */
    const struct thread_row *thread;
    struct weight self, total;
};

struct stacks {
    bool is_built;
    ARRAY_OF(struct stack_node) nodes;
    ARRAY_OF(struct stack_node) frames; /* the record's own tree; `parent` becomes the node */
};

struct profile;

/* Builds the profile's stacks on first use. The record needs SECTION_SAMPLES. */
const struct stacks *profile_stacks(struct profile *profile);

#endif
