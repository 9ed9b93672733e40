/* A rank's samples within the selection, as a tree of named functions with inlining undone. */
#ifndef HPCPROF_REPORTS_STACKS_H
#define HPCPROF_REPORTS_STACKS_H

#include "reports/symbols/symbols.h"

struct weight {
    uint64_t samples, ns, events;
};

enum { NO_NODE = -1 };

/* A parent comes before its children. Only nodes with some weight under them are there. */
struct stack_node {
    int32_t parent, youngest_child, elder_sibling;
    const struct code_frame *code; /* its line counts only where the query is by line */
    const char *module;            /* NULL for a label */
    const struct thread_row *thread;
    struct weight self, total;
    uint64_t mpi_ns; /* of the total */
};

/* Of a frame in the record's own tree. */
struct frame_weight {
    int32_t node;
    const struct thread_row *thread; /* NULL if there is no weight under it */
    struct weight self;
};

struct stacks {
    bool is_built, by_line;
    ARRAY_OF(struct stack_node) nodes;
    ARRAY_OF(struct frame_weight) frames;
};

struct profile;

/* Builds the profile's stacks on first use. The record needs SECTION_SAMPLES. */
const struct stacks *profile_stacks(struct profile *profile);

#endif
