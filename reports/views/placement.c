#include "reports/views/machine.h"

enum problem { NONE, SHARES_CORE, TOO_MANY_THREADS, UNBOUND, SPANS_NUMA, PROBLEMS };

static const struct {
    const char *name, *finding, *remedy;
} problems[PROBLEMS] = {
    [SHARES_CORE] = {"shares a core", "sharing a core with another rank while other cores are idle",
                     "mpirun --map-by core --bind-to core, or srun --cpu-bind=cores"},
    [TOO_MANY_THREADS] = {"too many threads", "more busy threads than bound cores",
                          "mpirun --map-by slot:PE=THREADS, or srun --cpus-per-task=THREADS, or a "
                          "lower OMP_NUM_THREADS"},
    [UNBOUND] = {"unbound", "not bound, so the system may move them between cores",
                 "mpirun --bind-to core, or srun --cpu-bind=cores"},
    [SPANS_NUMA] = {"spans NUMA nodes", "bound across NUMA nodes, so some memory is far away",
                    "mpirun --map-by numa --bind-to numa, or srun --cpu-bind=ldoms"},
};

struct verdict {
    enum problem problem;
    double lost_share; /* of the rank's time; 0 where that cannot be told */
};

/* How many ranks each core carries, a rank counting for an equal part on each of its cores. */
struct crowding {
    double load[LIMIT_CPUS];
    struct footprint allowed;
    size_t idle_cores, ranks;
};

static void measure_crowding(const struct host *host, struct crowding *crowding)
{
    memset(&crowding->allowed, 0, sizeof crowding->allowed);
    machine_cover(host, NULL, &crowding->allowed);
    FOR_ROWS (cpu, host->cpus)
        crowding->load[cpu->core] = 0;
    struct footprint held = {0};
    FOR_ROWS (rank, host->ranks) {
        struct footprint own = {0};
        machine_cover(host, (*rank)->key.text[PLACED_CPUS], &own);
        machine_cover(host, (*rank)->key.text[PLACED_CPUS], &held);
        double part = 1 / (double)LARGER(cpu_list_count(&own.cores), 1);
        struct cpu_list seen = {{0}};
        FOR_ROWS (cpu, host->cpus) {
            if (cpu_list_has(&own.cores, cpu->core) && !cpu_list_has(&seen, cpu->core))
                crowding->load[cpu->core] += part;
            cpu_list_add(&seen, cpu->core);
        }
    }
    crowding->idle_cores =
        difference(cpu_list_count(&crowding->allowed.cores), cpu_list_count(&held.cores));
    crowding->ranks = host->ranks.count;
}

static struct verdict judge(const struct host *host, const struct crowding *crowding,
                            const struct footprint *own, uint64_t busy_threads)
{
    double load = 0, cpus = (double)cpu_list_count(&own->cpus),
           all_cores = (double)cpu_list_count(&crowding->allowed.cores);
    FOR_ROWS (cpu, host->cpus)
        load =
            cpu_list_has(&own->cores, cpu->core) ? LARGER(load, crowding->load[cpu->core]) : load;
    bool is_bound = cpus < (double)cpu_list_count(&crowding->allowed.cpus);
    if (load > 1.01 && crowding->idle_cores)
        return (struct verdict){SHARES_CORE,
                                1 - LARGER((double)crowding->ranks / all_cores, 1) / load};
    if ((double)busy_threads > cpus && is_bound)
        return (struct verdict){TOO_MANY_THREADS,
                                LARGER(0, 1 - cpus / SMALLER((double)busy_threads,
                                                             all_cores / (double)crowding->ranks))};
    if (!is_bound && all_cores > 1 && host->has_topology &&
        (crowding->ranks > 1 || busy_threads == 1))
        return (struct verdict){UNBOUND, 0};
    return (struct verdict){cpu_list_count(&own->numa_nodes) > 1 ? SPANS_NUMA : NONE, 0};
}

static struct value list_value(const struct host *host, const struct cpu_list *list)
{
    char text[256];
    cpu_list_format(list, text, sizeof text);
    return value_if(host->has_topology, text_value(intern(text)));
}

static void add_row(struct sheet *sheet, const struct host *host, const struct fold_row *row,
                    const struct footprint *own, struct verdict verdict)
{
    const struct key *key = &row->key;
    SHEET_ADD(sheet, key, verdict.problem != NONE, integer_value(key->rank), text_value(host->key),
              text_value(key->text[PLACED_CPUS]),
              value_if(host->has_topology, integer_value(cpu_list_count(&own->cores))),
              value_if(host->has_topology, integer_value(cpu_list_count(&own->numa_nodes))),
              integer_value(key->number[PLACED_THREADS]), list_value(host, &own->cores),
              list_value(host, &own->caches), list_value(host, &own->numa_nodes),
              text_value(problems[verdict.problem].name),
              text_value(problems[verdict.problem].remedy),
              value_if(verdict.lost_share > 0,
                       seconds_value(verdict.lost_share * sum_of(row, PLACED_ELAPSED))));
}

static int by_rank(const void *a, const void *b)
{
    return COMPARE(((const struct row *)a)->values[0].integer,
                   ((const struct row *)b)->values[0].integer);
}

static void add_ranks(struct sheet *sheet, const struct map *hosts)
{
    struct crowding *crowding = xmalloc(sizeof *crowding);
    FOR_ROWS (item, hosts->items) {
        const struct host *host = *item;
        measure_crowding(host, crowding);
        FOR_ROWS (rank, host->ranks) {
            struct footprint own = {0};
            machine_cover(host, (*rank)->key.text[PLACED_CPUS], &own);
            add_row(sheet, host, *rank, &own,
                    judge(host, crowding, &own, (*rank)->key.number[PLACED_BUSY_THREADS]));
        }
        if (!host->has_topology)
            notes_add(&sheet->table->notes,
                      "Some hosts' topology is not in the result; hpcprof --check says why.");
    }
    free(crowding);
    ARRAY_SORT(sheet->table->rows, by_rank);
}

static void note_problems(struct sheet *sheet)
{
    struct table *table = sheet->table;
    for (int problem = NONE + 1; problem < PROBLEMS; problem++) {
        struct rank_set ranks = {0};
        FOR_ROWS (row, table->rows)
            if (table_text(table, row, "problem") == problems[problem].name)
                rank_set_add(&ranks, row->values[0].integer, row->values[0].integer);
        if (ranks.ranges.count)
            notes_add(&table->notes, "%s: %s. Use %s.", rank_set_subject(&ranks),
                      problems[problem].finding, problems[problem].remedy);
        free(ranks.ranges.rows);
    }
}

static void finish(struct sheet *sheet)
{
    const struct column columns[] = {
        {"rank", PLAIN, sheet->query->per_thread ? OMITTED : 0},
        {"host"},
        {"cpus"},
        {"cores"},
        {"numa_nodes"},
        {"threads"},
        {"core_list", PLAIN, NOT_IN_TEXT},
        {"cache_list", PLAIN, NOT_IN_TEXT},
        {"numa_node_list", PLAIN, NOT_IN_TEXT},
        {"problem"},
        {"remedy", PLAIN, NOT_IN_TEXT},
        {"lost_s", SECONDS, NOT_IN_TEXT},
    };
    SHEET_BEGIN(sheet, columns);
    struct map hosts = machine_hosts(sheet);
    if (!sheet->query->per_thread) {
        add_ranks(sheet, &hosts);
        note_problems(sheet);
    }
    FOR_FOLD (thread, sheet->fold, KIND_PLACED_THREAD) {
        const struct host *host = map_find(&hosts, &thread->key.text[PLACED_HOST]);
        struct footprint own = {0};
        machine_cover(host, thread->key.text[PLACED_CPUS], &own);
        add_row(sheet, host, thread, &own, (struct verdict){NONE, 0});
    }
    machine_free(&hosts);
}

const struct view placement_view = {
    "placement",
    "each rank's cores, caches and NUMA nodes, and bad bindings",
    TAKES_PER_THREAD,
    {.process = true},
    PLACED_STATISTICS,
    machine_add,
    finish,
};
