#include "reports/views/machine.h"

#include "reports/load/run.h"

/* A thread is busy if it has used at least this part of the busiest one's CPU time. */
enum { BUSY_ONE_IN = 4 };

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
        if (thread->cpu_ns >= busiest_ns / BUSY_ONE_IN)
            busy_threads++;
        if (profile->query->per_thread)
            fold_row(fold, profile, thread,
                     (struct key){.kind = KIND_PLACED_THREAD,
                                  .text = {host, intern(thread->cpus)},
                                  .number = {[PLACED_THREADS] = 1}});
    }
    char text[1024];
    cpu_list_parse(&cpus, process->cpus);
    cpu_list_format(&cpus, text, sizeof text);
    struct fold_row *row = fold_shared_row(fold, (struct key){.kind = KIND_PLACED_RANK,
                                                              .text = {host, intern(text)},
                                                              .number = {threads, busy_threads},
                                                              .rank = process->rank});
    fold_add(row, PLACED_PEAK_RSS, process->peak_rss_bytes);
    fold_add(row, PLACED_ELAPSED, profile->collected_ns);
}

static void load_topology(struct host *host, struct run *run, struct source *source)
{
    struct entry *entry = run_find_extra(run, ENTRY_TOPOLOGY, hash_text(host->key));
    host->has_topology = entry && run_read(run, entry, source, SECTIONS(.topology = true));
    if (host->has_topology) {
        FOR_ROWS (cpu, source->record.topology)
            ARRAY_PUSH(host->cpus, *cpu);
        return;
    }
    struct cpu_list used = {{0}};
    FOR_ROWS (rank, host->ranks)
        cpu_list_parse(&used, (*rank)->key.text[PLACED_CPUS]);
    for (uint64_t cpu = 0; cpu < LIMIT_CPUS; cpu++)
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
