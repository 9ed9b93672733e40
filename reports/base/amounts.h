/* Times and sizes as people read them. All texts are interned. */
#ifndef HPCPROF_REPORTS_AMOUNTS_H
#define HPCPROF_REPORTS_AMOUNTS_H

#include "src/common/base.h"

enum { NS_IN_US = 1000, NS_IN_MS = 1000000 };

static inline double in_seconds(double ns)
{
    return ns / (double)NS_PER_SECOND;
}

/* "1.23 s", "45.6 ms". */
const char *format_duration(double seconds);

/* "512 B", "1.5 MiB". */
const char *format_bytes(double bytes);

#endif
