/* The list of sources. */
#include "src/runtime/assembly/sources.h"

#include "src/runtime/core/source.h"

/* Hooks are called in this order. The counters come first, so that a reading holds little of the
 * others' work. */
// clang-format off
#define SOURCES(X) \
    X(counters_source) \
    X(concurrency_source) \
    X(locks_source) \
    X(openmp_source) \
    X(waits_source) \
    X(sampler_source) \
    X(trace_source)
// clang-format on

#define DECLARE(name) extern struct source name;
#define ADDRESS_OF(name) &(name),

SOURCES(DECLARE)

void sources_start_all(void)
{
    static struct source *const list[] = {SOURCES(ADDRESS_OF)};
    _Static_assert(COUNT_OF(list) <= SOURCES_MAX, "raise SOURCES_MAX");
    sources_start(list, COUNT_OF(list));
}
