#include "src/runtime/sources/sampler/strangers.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "src/common/files.h"
#include "src/runtime/base/os_events.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/threads.h"
#include "src/runtime/sources/sampler/charges.h"
#include "src/runtime/sources/sampler/plan.h"

enum {
    STRANGERS_MAX = 256,
    PERIOD_NS = 2000000,
    SAMPLE_PAGES = 4,      /* two seconds' worth */
    BUSY_FROM_NS = 500000, /* of CPU time between two surveys */
};

struct stranger {
    pid_t tid;
    bool is_listed; /* by the kernel, in this survey */
    bool is_new;
    uint64_t cpu_ns;  /* at the last survey */
    uint64_t owed_ns; /* collected, and not yet charged */
    struct perf_event_mmap_page *samples;
};

static struct {
    struct lock lock;
    size_t count;
    uint64_t last_at, last_at_wall; /* the collected and the wall clock at the last survey */
    struct thread *tables;          /* which all of them share */
    struct stranger list[STRANGERS_MAX];
} survey;

void strangers_forget_in_child(void)
{
    survey.count = survey.last_at = 0;
    survey.tables = NULL;
}

/* `address` is where a sample found it, or 0 for time without one. */
static void charge(uintptr_t address, uint64_t ns)
{
    if (!survey.tables)
        survey.tables = threads_create_for_others(STRANGERS_NAME);
    if (!survey.tables || !charges_are_collected(survey.tables->root))
        return;
    struct call_tree *tree = &sampler_of(survey.tables)->tree;
    bool is_settled;
    const struct module *module = address ? module_at_in_handler(address, &is_settled) : NULL;
    const struct call_node *node;
    if (module) {
        struct code_address code = {module, address - module->bias, ADDRESS_EXACT};
        node = call_tree_label(tree, NULL, INCOMPLETE_LABEL, AS_CALLER);
        node = call_tree_code(tree, node, code, AS_LEAF);
    } else {
        node = call_tree_label(tree, NULL, UNSAMPLED_LABEL, AS_LEAF);
    }
    call_tree_add(tree, node, survey.tables->root,
                  (struct sample_weight){.samples = address ? 1 : 0, .ns = ns});
}

/* Records are whole words, and those that matter are a header and an address. */
static void charge_samples(struct stranger *stranger, uint64_t weight_ns)
{
    size_t page = getauxval(AT_PAGESZ), size = SAMPLE_PAGES * page;
    const char *ring = (const char *)stranger->samples + page;
    uint64_t head = ACQUIRE(stranger->samples->data_head);
    for (uint64_t at = stranger->samples->data_tail; at < head;) {
        const struct perf_event_header *header = (const void *)(ring + at % size);
        if (header->type == PERF_RECORD_SAMPLE && weight_ns) {
            charge(*(const uint64_t *)(ring + (at + sizeof *header) % size), weight_ns);
            stranger->owed_ns = difference(stranger->owed_ns, weight_ns);
        }
        at += LARGER(header->size, sizeof *header);
    }
    PUBLISH(stranger->samples->data_tail, head);
}

/* `collected` is the share of the time since the last survey that was not paused. */
static void settle(struct stranger *stranger, double collected, uint64_t interval_ns)
{
    uint64_t cpu_ns = os_events_cpu_ns_of(stranger->tid);
    uint64_t used_ns = SMALLER(difference(cpu_ns, stranger->cpu_ns), interval_ns);
    stranger->cpu_ns = cpu_ns;
    stranger->owed_ns += (uint64_t)((double)used_ns * collected);
    if (stranger->samples)
        charge_samples(stranger, (uint64_t)(PERIOD_NS * collected));
    /* A thread of ours that is just starting or ending looks like a stranger, but only once. */
    if (stranger->owed_ns > 2 * (uint64_t)PERIOD_NS && !stranger->is_new) {
        charge(0, stranger->owed_ns);
        stranger->owed_ns = 0;
    }
    stranger->is_new = false;
    if (!stranger->samples && used_ns >= BUSY_FROM_NS && plan.method != SAMPLING_TIMER) {
        struct perf_event event = perf_task_clock;
        event.period = PERIOD_NS;
        stranger->samples = trigger_map_event(event, stranger->tid, SAMPLE_PAGES);
    }
}

static void notice(pid_t tid)
{
    if (!tid || tid == threads_keeper_id() || tid == kernel_thread_id() || threads_know(tid))
        return;
    size_t i = 0;
    while (i < survey.count && survey.list[i].tid != tid)
        i++;
    if (i == survey.count && survey.count < STRANGERS_MAX)
        survey.list[survey.count++] = (struct stranger){tid, .is_new = true};
    if (i < survey.count)
        survey.list[i].is_listed = true;
}

static bool list_threads(void)
{
    int folder = file_open("/proc/self/task", O_RDONLY | O_DIRECTORY);
    if (folder < 0)
        return false;
    _Alignas(struct dirent64) char entries[4096] = "";
    for (long size;
         (size = kernel_call(SYS_getdents64, folder, (long)entries, sizeof entries)) > 0;)
        for (long at = 0; at < size; at += ((const struct dirent64 *)(entries + at))->d_reclen)
            notice((pid_t)strtol(((const struct dirent64 *)(entries + at))->d_name, NULL, 10));
    return file_close(folder);
}

void strangers_survey(void)
{
    if (plan.method == SAMPLING_EVENT || !lock_try(&survey.lock))
        return;
    uint64_t now = clock_now(), wall = clock_wall(), interval = wall - survey.last_at_wall;
    double collected =
        survey.last_at ? (double)difference(now, survey.last_at) / (double)interval : 1;
    bool is_listed = list_threads();
    size_t kept = 0;
    for (struct stranger *stranger = survey.list; stranger < survey.list + survey.count;
         stranger++) {
        bool stays = stranger->is_listed || !is_listed;
        if (stays || !threads_know(stranger->tid))
            settle(stranger, SMALLER(collected, 1), clock_to_ns(interval));
        if (!stays && stranger->samples)
            trigger_unmap_event(stranger->samples, SAMPLE_PAGES);
        stranger->is_listed = false;
        if (stays)
            survey.list[kept++] = *stranger;
    }
    survey.count = kept;
    survey.last_at = now;
    survey.last_at_wall = wall;
    lock_release(&survey.lock);
}
