#include "src/format/cpu_list.h"

#include <stdio.h>
#include <stdlib.h>

size_t cpu_list_count(const struct cpu_list *list)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(list->bits); i++)
        count += list->bits[i] ? (size_t)__builtin_popcountll(list->bits[i]) : 0;
    return count;
}

void cpu_list_parse(struct cpu_list *list, const char *text)
{
    for (char *end; text && *text >= '0' && *text <= '9'; text = *end == ',' ? end + 1 : NULL) {
        uint64_t first = strtoull(text, &end, 10),
                 last = *end == '-' ? strtoull(end + 1, &end, 10) : first;
        for (uint64_t cpu = first; cpu <= last && cpu < LIMIT_CPUS; cpu++)
            cpu_list_add(list, cpu);
    }
}

void cpu_list_format(const struct cpu_list *list, char *text, size_t size)
{
    enum { RANGE_MAX = sizeof ",8190-8191" };
    size_t used = 0;
    text[0] = '\0';
    for (int first = 0; first < LIMIT_CPUS && used + RANGE_MAX <= size; first++) {
        first |= list->bits[first / 64] ? 0 : 63;
        if (!cpu_list_has(list, (uint64_t)first))
            continue;
        int last = first;
        while (cpu_list_has(list, (uint64_t)last + 1))
            last++;
        used += (size_t)snprintf(text + used, size - used, last > first ? "%s%d-%d" : "%s%d",
                                 used ? "," : "", first, last);
        first = last;
    }
}
