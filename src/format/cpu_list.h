/* Sets of CPUs, which records hold as text such as "0-3,8". */
#ifndef HPCPROF_FORMAT_CPU_LIST_H
#define HPCPROF_FORMAT_CPU_LIST_H

#include "src/format/record.h"

struct cpu_list {
    uint64_t bits[LIMIT_CPUS / 64];
};

static inline bool cpu_list_has(const struct cpu_list *list, uint64_t cpu)
{
    return cpu < LIMIT_CPUS && list->bits[cpu / 64] >> cpu % 64 & 1;
}

static inline void cpu_list_add(struct cpu_list *list, uint64_t cpu)
{
    if (cpu < LIMIT_CPUS)
        list->bits[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

size_t cpu_list_count(const struct cpu_list *list);

/* Adds the CPUs that the text names, as far as it can be read. */
void cpu_list_parse(struct cpu_list *list, const char *text);

/* Writes as many whole ranges as fit. */
void cpu_list_format(const struct cpu_list *list, char *text, size_t size);

#endif
