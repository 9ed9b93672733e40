#include "src/runtime/core/process.h"

#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/os_events.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/core/thread.h"
#include "src/runtime/core/upcalls.h"

/* A process that has used less leaves no record of its own. */
#define NOTABLE_CPU_NS (5 * NS_PER_MILLISECOND)

struct settings settings;
struct process_row process_facts;

static struct {
    struct lock starting;
    bool has_started, is_profiled, is_minor;
    enum process_end expected_end;
    /* The kernel's totals at our start. They run on across an exec. */
    uint64_t earlier_cpu_ns, earlier_children_cpu_ns;
} life;

static void start(void)
{
    if (!upcalls.start())
        return;
    life.earlier_cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    life.earlier_children_cpu_ns = os_events_children_cpu_ns();
    owner_claim();
    life.is_profiled = true;
}

/* Not pthread_once: a sanitizer's and the C library's mark their work differently, and the start
 * changes which of them we call. */
bool process_is_profiled(void)
{
    static THREAD_LOCAL bool is_starting;
    if (UNLIKELY(!ACQUIRE(life.has_started)) && !is_starting) {
        is_starting = true;
        lock_take(&life.starting);
        if (!life.has_started)
            start();
        PUBLISH(life.has_started, true);
        lock_release(&life.starting);
    }
    return life.is_profiled;
}

void process_become_child(void)
{
    enum { INHERITED = PROCESS_REPEATED | PROCESS_HAS_IO };
    struct process_row *facts = &process_facts;
    facts->parent_pid = facts->pid;
    facts->pid = (uint64_t)owner_claim();
    facts->started_ns = read_clock_ns(CLOCK_REALTIME);
    facts->flags = (facts->flags & INHERITED) | PROCESS_FORKED;
    facts->mpi_init_ns = facts->mpi_edges_cpu_ns = facts->in_step_ns = 0;
    facts->ended = life.expected_end = ENDED_NOT_YET;
    life.earlier_cpu_ns = life.earlier_children_cpu_ns = 0;
    life.is_minor = true;
}

void process_stop_profiling(void)
{
    life.is_profiled = false;
}

bool process_is_minor(void)
{
    return PEEK(life.is_minor);
}

void process_set_minor(bool is_minor)
{
    POKE(life.is_minor, is_minor);
}

uint64_t process_cpu_ns(void)
{
    return difference(read_clock_ns(CLOCK_PROCESS_CPUTIME_ID), life.earlier_cpu_ns);
}

bool process_is_notable(void)
{
    uint64_t flags = process_flags();
    if (flags & (PROCESS_MPI_UNMEASURED | PROCESS_SPAWNED))
        return true;
    if (flags & PROCESS_USED_MARKERS && !(flags & PROCESS_FORKED))
        return true;
    /* A shell that has only waited still knows what its children have used. */
    return process_cpu_ns() >= NOTABLE_CPU_NS ||
           os_events_children_cpu_ns() >= life.earlier_children_cpu_ns + NOTABLE_CPU_NS;
}

void process_prove_real(void)
{
    struct thread *thread = thread_if_attached();
    if (thread)
        TELL_SOURCES(process_proves_real, thread);
}

void process_set_flag(enum process_flag flag)
{
    if (!(process_flags() & flag))
        __atomic_fetch_or(&process_facts.flags, flag, __ATOMIC_RELAXED);
}

uint64_t process_flags(void)
{
    return PEEK(process_facts.flags);
}

uint64_t process_rank(void)
{
    return PEEK(process_facts.rank);
}

uint64_t process_ranks(void)
{
    return LARGER(PEEK(process_facts.ranks_expected), 1);
}

uint64_t process_identity(void)
{
    return process_row_identity(&process_facts);
}

void process_note_in_step(void)
{
    if (!PEEK(process_facts.in_step_ns))
        POKE(process_facts.in_step_ns, launch_time_now());
}

bool process_mark_ended(enum process_end how)
{
    uint64_t not_yet = ENDED_NOT_YET;
    return __atomic_compare_exchange_n(&process_facts.ended, &not_yet, how, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
}

bool process_has_ended(void)
{
    return PEEK(process_facts.ended) != ENDED_NOT_YET;
}

bool process_expect_end(enum process_end how)
{
    return __atomic_exchange_n(&life.expected_end, how, __ATOMIC_RELAXED) != how;
}

enum process_end process_ending(void)
{
    return process_has_ended() ? PEEK(process_facts.ended) : PEEK(life.expected_end);
}

/* Every field is one word, whether number or text, so each can be loaded whole. */
void process_copy_facts(struct process_row *row)
{
    typedef uint64_t __attribute__((may_alias)) word;
    const word *from = (const word *)&process_facts;
    word *to = (word *)row;
    for (size_t i = 0; i < sizeof *row / sizeof(word); i++)
        to[i] = ACQUIRE(from[i]);
    row->ended = process_ending();
}
