#include "reports/views/all_views.h"
#include "reports/views/machine.h"

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"host"}, {"ranks"}, {"cores"}, {"cores_held"}, {"numa_nodes"}, {"peak_rss_bytes", BYTES}};
    SHEET_BEGIN(sheet, columns);
    struct map hosts = machine_hosts(sheet);
    FOR_ROWS (item, hosts.items) {
        const struct host *host = *item;
        struct footprint all = {0}, held = {0};
        total peak = 0;
        machine_cover(host, NULL, &all);
        FOR_ROWS (rank, host->ranks) {
            machine_cover(host, (*rank)->key.text[PLACED_CPUS], &held);
            peak += (*rank)->statistics[PLACED_PEAK_RSS].sum;
        }
        SHEET_ADD(sheet, &host->ranks.rows[0]->key, (double)peak, text_value(host->key),
                  integer_value(host->ranks.count),
                  value_if(host->has_topology, integer_value(cpu_list_count(&all.cores))),
                  integer_value(cpu_list_count(&held.cores)),
                  value_if(host->has_topology, integer_value(cpu_list_count(&all.numa_nodes))),
                  integer_value(peak));
    }
    machine_free(&hosts);
}

const struct view hosts_view = {
    .name = "hosts",
    .help = "each host's ranks, cores and peak memory",
    .options = OF_WHOLE_RANKS,
    .statistic_count = PLACED_STATISTICS,
    .add = machine_add,
    .finish = finish,
    .page = PAGE_PARTS({.name = "hosts", .scopes = OF_JOB, .rows_max = 256}),
};
