/* What hpcreport needs of MPI, from a module that it opens only under a launcher. */
#ifndef HPCPROF_REPORTS_TRANSPORT_H
#define HPCPROF_REPORTS_TRANSPORT_H

#include <stddef.h>

/* Sizes are below 2 GiB. */
struct transport {
    void (*start)(int *member, int *size);
    void (*broadcast)(void *bytes, int size, int from);
    void (*send)(void *bytes, int size, int to);
    void (*receive)(void *bytes, int size, int from);
    void (*finish)(void);
};

#endif
