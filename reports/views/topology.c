/* For the page's drawing: the first few hosts, a row for each CPU. */
#include "reports/views/all_views.h"
#include "reports/views/machine.h"

static void finish(struct sheet *sheet)
{
    enum { HOSTS_DRAWN = 8 };
    static const struct column columns[] = {
        {"host"}, {"package"}, {"numa_node"}, {"cache"},     {"cache_bytes", BYTES},
        {"core"}, {"cpu"},     {"ranks"},     {"rank_count"}};
    SHEET_BEGIN(sheet, columns);
    struct map hosts = machine_hosts(sheet);
    for (size_t i = 0; i < SMALLER(hosts.items.count, HOSTS_DRAWN); i++) {
        const struct host *host = hosts.items.rows[i];
        struct rank_set *users = xcalloc(host->cpus.count + 1, sizeof *users);
        FOR_ROWS (rank, host->ranks) {
            struct cpu_list cpus = {{0}};
            cpu_list_parse(&cpus, (*rank)->key.text[PLACED_CPUS]);
            FOR_ROWS (cpu, host->cpus)
                if (cpu_list_has(&cpus, cpu->cpu))
                    rank_set_add(&users[cpu - host->cpus.rows], (*rank)->key.rank,
                                 (*rank)->key.rank);
        }
        FOR_ROWS (cpu, host->cpus) {
            struct rank_set *set = &users[cpu - host->cpus.rows];
            if (host->has_topology)
                SHEET_ADD(sheet, &(struct key){0}, 0, text_value(host->key),
                          integer_value(cpu->package), integer_value(cpu->numa_node),
                          integer_value(cpu->cache), integer_value(cpu->cache_bytes),
                          integer_value(cpu->core), integer_value(cpu->cpu),
                          text_value(rank_set_format(set)), integer_value(rank_set_size(set)));
            free(set->ranges.rows);
        }
        free(users);
    }
    machine_free(&hosts);
}

const struct view topology_view = {
    .name = "topology",
    .options = NOT_A_COMMAND,
    .statistic_count = PLACED_STATISTICS,
    .add = machine_add,
    .finish = finish,
    .page = PAGE_PARTS({.name = "topology", .scopes = OF_JOB}),
};
