#include "reports/views/machine.h"

#include "reports/load/run.h"

void machine_add(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->process;
    const char *host = intern(process->host);
    struct cpu_list cpus = {{0}};
    uint64_t busiest_ns = 0, threads = 0, busy_threads = 0;
    FOR_ROWS (thread, profile->record->threads)
        busiest_ns = LARGER(busiest_ns, thread->cpu_ns);
    FOR_ROWS (thread, profile->record->threads) {
        cpu_list_parse(&cpus, thread->cpus);
        threads++;
        busy_threads += thread->cpu_ns >= busiest_ns / 4;
        if (profile->query->per_thread)
            fold_row(fold, profile, thread,
                     (struct key){KIND_PLACED_THREAD, {host, intern(thread->cpus)}, {1}});
    }
    char text[1024];
    cpu_list_parse(&cpus, process->cpus);
    cpu_list_format(&cpus, text, sizeof text);
    struct fold_row *row = fold_shared_row(
        fold, (struct key){
                  KIND_PLACED_RANK, {host, intern(text)}, {threads, busy_threads}, process->rank});
    fold_add(row, PLACED_PEAK_RSS, process->peak_rss_bytes);
    fold_add(row, PLACED_ELAPSED, profile->collected_ns);
}

static void load_topology(struct host *host, struct run *run, struct source *source)
{
    struct entry *entry = run_find_extra(run, ENTRY_TOPOLOGY, hash_text(host->key));
    host->has_topology = entry && run_read(run, entry, source, SECTIONS(.topology = true));
    for (size_t i = 0; host->has_topology && i < source->record.topology.count; i++)
        ARRAY_PUSH(host->cpus, source->record.topology.rows[i]);
    struct cpu_list used = {{0}};
    for (size_t i = 0; !host->has_topology && i < host->ranks.count; i++)
        cpu_list_parse(&used, host->ranks.rows[i]->key.text[PLACED_CPUS]);
    for (uint64_t cpu = 0; !host->has_topology && cpu < LIMIT_CPUS; cpu++)
        if (cpu_list_has(&used, cpu))
            ARRAY_PUSH(host->cpus,
                       (struct topology_row){.cpu = cpu, .core = cpu, .is_allowed = true});
}

struct map machine_hosts(const struct sheet *sheet)
{
    struct map hosts = MAP_OF(struct host);
    FOR_FOLD (row, sheet->fold, KIND_PLACED_RANK) {
        struct host *host = map_obtain(&hosts, &row->key.text[PLACED_HOST]);
        ARRAY_PUSH(host->ranks, row);
    }
    struct source source = {0};
    FOR_ROWS (host, hosts.items)
        load_topology(*host, sheet->coverage->run, &source);
    source_close(&source);
    return hosts;
}

void machine_free(struct map *hosts)
{
    FOR_ROWS (item, hosts->items) {
        struct host *host = *item;
        free(host->ranks.rows);
        free(host->cpus.rows);
    }
    map_clear(hosts);
}

void machine_cover(const struct host *host, const char *cpus, struct footprint *footprint)
{
    struct cpu_list listed = {{0}};
    cpu_list_parse(&listed, cpus);
    FOR_ROWS (cpu, host->cpus)
        if (cpus ? cpu_list_has(&listed, cpu->cpu) : cpu->is_allowed) {
            cpu_list_add(&footprint->cpus, cpu->cpu);
            cpu_list_add(&footprint->cores, cpu->core);
            cpu_list_add(&footprint->caches, cpu->cache);
            cpu_list_add(&footprint->numa_nodes, cpu->numa_node);
        }
}

static void finish_hosts(struct sheet *sheet)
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
    "hosts",
    "each host's ranks, cores and peak memory",
    0,
    {.process = true},
    PLACED_STATISTICS,
    machine_add,
    finish_hosts,
};

/* For the page's drawing: the first few hosts, a row for each CPU. */
static void finish_topology(struct sheet *sheet)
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
    "topology", NULL, 0, {.process = true}, PLACED_STATISTICS, machine_add, finish_topology};
