#include "reports/trace/clocks.h"

#include "reports/base/map.h"

struct host_clock {
    const char *key;
    uint64_t in_step_ns; /* when its first rank left the collective, on its own clock */
};

uint64_t *clocks_align(const struct run *run)
{
    struct map hosts = MAP_OF(struct host_clock);
    uint64_t reference_ns = 0, earliest_ns = UINT64_MAX;
    FOR_ROWS (entry, run->entries) {
        struct host_clock *host = map_obtain(&hosts, &entry->host);
        uint64_t in_step_ns = entry->launched_ns + entry->in_step_ns;
        if (entry->in_step_ns && (!host->in_step_ns || in_step_ns < host->in_step_ns))
            host->in_step_ns = in_step_ns;
    }
    FOR_ROWS (host, hosts.items)
        reference_ns = LARGER(reference_ns, ((const struct host_clock *)*host)->in_step_ns);

    uint64_t *launches = xcalloc(run->entries.count + 1, sizeof *launches);
    for (size_t i = 0; i < run->entries.count; i++) {
        const struct host_clock *host = map_find(&hosts, &run->entries.rows[i].host);
        launches[i] = run->entries.rows[i].launched_ns +
                      (host->in_step_ns ? reference_ns - host->in_step_ns : 0);
        earliest_ns = SMALLER(earliest_ns, launches[i]);
    }
    for (size_t i = 0; i < run->entries.count; i++)
        launches[i] -= earliest_ns;
    map_clear(&hosts);
    return launches;
}
