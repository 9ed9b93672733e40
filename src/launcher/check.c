#include "src/launcher/check.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "config.h"
#include "src/common/files.h"
#include "src/common/metrics.h"
#include "src/common/papi_library.h"
#include "src/launcher/topology.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

/* `why` and `remedy` may be NULL. */
static void put_line(const char *what, const char *verdict, const char *why, const char *remedy)
{
    char subject[MESSAGE_MAX];
    text_escape(subject, sizeof subject, what);
    printf("%-24s %s%s%s\n", subject, verdict, why ? ": " : "", why ? why : "");
    if (remedy)
        printf("%-24s   %s\n", "", remedy);
}

/* 0, or why the kernel refuses. */
static int try_perf(struct perf_event event)
{
    event.period = event.period ? event.period : perf_cycles.period;
    int descriptor = perf_open(event, 0);
    return descriptor < 0 ? errno : close(descriptor);
}

static const char *remedy_for(int refusal)
{
    static char text[200];
    char level[16];
    file_read_text(PARANOID, level, sizeof level);
    if (refusal != EACCES && refusal != EPERM && refusal != ENOSYS)
        return "This machine shows no PMU; a virtual machine's host must pass it through.";
    if (strtol(level, NULL, 10) <= 2)
        return "A container or seccomp filter denies perf_event_open; allow that call.";
    snprintf(text, sizeof text,
             "kernel.perf_event_paranoid is %s; an administrator can set it to 2.",
             text_trim(level));
    return text;
}

static void check_sampling(const struct settings *settings)
{
    int refusal = try_perf(perf_task_clock);
    uint64_t shortest_ns =
        refusal ? read_resolution_ns(CLOCK_MONOTONIC_COARSE) : perf_shortest_period_ns();
    char detail[96];
    snprintf(detail, sizeof detail, "%s, down to %g ms",
             refusal ? "by the kernel's tick only" : "by perf events", (double)shortest_ns / 1e6);
    bool works = !refusal || perf_timer_is_safe();
    put_line("sampling", works ? "yes" : "no", works ? detail : "perf events are denied",
             refusal ? remedy_for(refusal) : NULL);
    if (settings->sampling_interval_ms)
        put_line("--sampling-interval",
                 works && settings->sampling_interval_ms * 1e6 + 0.5 >= (double)shortest_ns ? "yes"
                                                                                            : "no",
                 NULL, NULL);
    refusal = try_perf(settings->sample_event ? settings->sample_on : perf_cycles);
    put_line(settings->sample_event ? "--sample-event" : "sampling on cycles",
             refusal ? "no" : "yes", refusal ? "the kernel does not offer the event" : NULL, NULL);
}

/* NULL if PAPI can count it now. */
static const char *why_not_counted(const char *name)
{
    int code, component, set = PAPI_NO_SET;
    const char *problem = papi_load();
    if (problem || (problem = papi_look_up(name, &code, &component)) ||
        papi.create_eventset(&set) != PAPI_SUCCEEDED)
        return problem;
    int status = papi.add_event(set, code);
    papi.cleanup_eventset(set);
    papi.destroy_eventset(&set);
    return status == PAPI_SUCCEEDED ? NULL : papi_explain_refusal(status);
}

static void check_metric(const struct metric *metric)
{
    char name[METRIC_WORD_MAX], lacking[2 * METRIC_WORD_MAX] = "", label[64];
    bool works = false;
    for (const char *const *formula = metric->formulas; *formula && !works; formula++) {
        works = true;
        for (const char *rest = *formula; works && metric_next_event(&rest, name);)
            if (!(works = !why_not_counted(name)) && !*lacking)
                snprintf(lacking, sizeof lacking, "needs %s", name);
    }
    snprintf(label, sizeof label, "  %s", metric->name);
    put_line(label, works ? "yes" : "no", works ? NULL : lacking, NULL);
}

static void check_counters(const struct settings *settings)
{
    const char *problem = why_not_counted("PAPI_TOT_CYC");
    int refusal = try_perf(perf_cycles);
    put_line("hardware counters", problem ? "no" : "yes", problem,
             !problem  ? NULL
             : refusal ? remedy_for(refusal)
                       : "The kernel has counters; build with a newer PAPI (--with-papi).");
    for (const struct metric *metric = metrics; metric->name; metric++)
        check_metric(metric);
    char name[PAPI_NAME_MAX];
    for (const char *list = settings->events; list && text_next_item(&list, name, sizeof name);) {
        const char *word = name;
        char event[METRIC_WORD_MAX];
        if (!metric_next_event(&word, event))
            continue;
        problem = starts_with(name, "sde:::") ? NULL : why_not_counted(name);
        put_line(name, problem ? "no" : "yes", problem, NULL);
    }
}

static void check_result_folder(const char *wanted)
{
    char path[PATH_MAX];
    text_copy(path, sizeof path, wanted);
    for (char *slash; access(path, F_OK) != 0 && errno == ENOENT && strcmp(path, ".") != 0;)
        if ((slash = strrchr(path, '/')))
            slash[slash == path] = '\0';
        else
            text_copy(path, sizeof path, ".");
    char inside[PATH_MAX];
    bool writable = path_format(inside, "%s/.hpcprof-check-%d", path, getpid()) &&
                    file_claim(inside) && unlink(inside) == 0;
    put_line("result folder", writable ? "yes" : "no", writable ? NULL : strerror(errno),
             writable ? NULL : "--result-dir names another.");
}

void check_print(const struct settings *settings)
{
    put_line("MPI", "yes", "programs linked dynamically with " MPI_KIND "'s ABI", NULL);
    put_line("regions, OpenMP, locks", "yes", NULL, NULL);
    put_line("CPU time, page faults", "yes", NULL, NULL);
    check_sampling(settings);
    check_counters(settings);
    struct record record = {0};
    topology_read(&record);
    put_line("placement", record.topology.count ? "yes" : "no",
             record.topology.count ? NULL : "no topology",
             record.topology.count ? NULL : "Build with hwloc 2 (--with-hwloc).");
    free(record.topology.rows);
    check_result_folder(settings->result_dir);
}
