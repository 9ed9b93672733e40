#include "reports/views/all_views.h"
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

/* Of the most crowded of these cores. */
static double highest_load(const struct host *host, const struct crowding *crowding,
                           const struct cpu_list *cores)
{
    double load = 0;
    FOR_ROWS (cpu, host->cpus)
        if (cpu_list_has(cores, cpu->core))
            load = LARGER(load, crowding->load[cpu->core]);
    return load;
}

/* More than one rank, with room for the rounding in a sum of parts. */
#define SHARED_LOAD 1.01

/* What is lost is measured against an even spread of the host's ranks over all its cores. */
static struct verdict judge(const struct host *host, const struct crowding *crowding,
                            const struct footprint *own, uint64_t busy_threads)
{
    double load = highest_load(host, crowding, &own->cores);
    double own_cpus = (double)cpu_list_count(&own->cpus);
    double all_cores = (double)cpu_list_count(&crowding->allowed.cores);
    bool is_bound = own_cpus < (double)cpu_list_count(&crowding->allowed.cpus);
    if (load > SHARED_LOAD && crowding->idle_cores) {
        double even_load = LARGER((double)crowding->ranks / all_cores, 1);
        return (struct verdict){SHARES_CORE, 1 - even_load / load};
    }
    if ((double)busy_threads > own_cpus && is_bound) {
        double usable_cores = SMALLER((double)busy_threads, all_cores / (double)crowding->ranks);
        return (struct verdict){TOO_MANY_THREADS, LARGER(0, 1 - own_cpus / usable_cores)};
    }
    /* A threaded rank that has its host to itself is meant to spread over it. */
    bool should_be_bound = crowding->ranks > 1 || busy_threads == 1;
    if (!is_bound && should_be_bound && all_cores > 1 && host->has_topology)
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
    double weight = verdict.problem == NONE ? 0 : 1;
    SHEET_ADD(sheet, key, weight, integer_value(key->rank), text_value(host->key),
              text_value(key->text[PLACED_CPUS]),
              value_if(host->has_topology, integer_value(cpu_list_count(&own->cores))),
              value_if(host->has_topology, integer_value(cpu_list_count(&own->numa_nodes))),
              integer_value(key->number[PLACED_THREADS]), list_value(host, &own->cores),
              list_value(host, &own->caches), list_value(host, &own->numa_nodes),
              text_value(problems[verdict.problem].name),
              text_value(problems[verdict.problem].remedy),
              value_if(verdict.lost_share > 0,
                       seconds_value(verdict.lost_share * sum_of(row, PLACED_ELAPSED))),
              integer_value(verdict.problem));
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

static enum problem problem_of(const struct table *placement, const struct row *row)
{
    return (enum problem)table_value(placement, row, "problem_number").integer;
}

/* Which ranks have the problem, and its remedy. NULL if none has it. */
static const char *describe_problem(const struct table *placement, enum problem problem)
{
    struct rank_set ranks = {0};
    FOR_ROWS (row, placement->rows)
        if (problem_of(placement, row) == problem) {
            uint64_t rank = table_value(placement, row, "rank").integer;
            rank_set_add(&ranks, rank, rank);
        }
    if (!ranks.ranges.count)
        return NULL;
    const char *subject = rank_set_subject(&ranks);
    free(ranks.ranges.rows);
    return intern_format("%s: %s. Use %s.", subject, problems[problem].finding,
                         problems[problem].remedy);
}

static void note_problems(struct table *placement)
{
    for (enum problem problem = NONE + 1; problem < PROBLEMS; problem++) {
        const char *description = describe_problem(placement, problem);
        if (description)
            notes_push(&placement->notes, description);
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
        {"problem_number", PLAIN, PRIVATE},
    };
    SHEET_BEGIN(sheet, columns);
    struct map hosts = machine_hosts(sheet);
    if (!sheet->query->per_thread) {
        add_ranks(sheet, &hosts);
        note_problems(sheet->table);
    }
    FOR_FOLD (thread, sheet->fold, KIND_PLACED_THREAD) {
        const struct host *host = map_find(&hosts, &thread->key.text[PLACED_HOST]);
        struct footprint own = {0};
        machine_cover(host, thread->key.text[PLACED_CPUS], &own);
        add_row(sheet, host, thread, &own, (struct verdict){NONE, 0});
    }
    machine_free(&hosts);
}

/* The job waits for the rank that loses most. */
static void find(const struct finder *finder)
{
    const struct table *placement = sheet_part(finder->sheet, &placement_view);
    enum problem worst = NONE;
    double saving = 0;
    FOR_ROWS (row, placement->rows) {
        double lost = table_number(placement, row, "lost_s");
        if (lost > saving) {
            saving = lost;
            worst = problem_of(placement, row);
        }
    }
    if (saving >= finder_threshold(finder))
        finder_add(finder, (struct finding){.kind = "placement",
                                            .saving = saving,
                                            .evidence = describe_problem(placement, worst),
                                            .fix = "That"});
}

const struct view placement_view = {
    .name = "placement",
    .help = "each rank's cores, caches and NUMA nodes, and bad bindings",
    .options = TAKES_PER_THREAD | OF_WHOLE_RANKS,
    .statistic_count = PLACED_STATISTICS,
    .add = machine_add,
    .finish = finish,
    .findings = {.find = find, .needs = VIEW_CHOICES({&placement_view})},
    .page = PAGE_PARTS({.name = "placement", .scopes = OF_JOB, .rows_max = 256}),
};
