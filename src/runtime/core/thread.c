#include "src/runtime/core/thread.h"

#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>

#include "src/common/text.h"
#include "src/runtime/assembly/keeper.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/host.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/base/signals/stack.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/sources/sampler/sampler.h"
#include "src/runtime/sources/sampler/trigger.h"

/* Past this many, a new thread continues the tables of one that has exited. */
enum { THREADS_KEPT_APART = 256, CPUS_BYTES = 120 };

/* Each attached thread takes mappings, which slow every fork and which the kernel limits. */
enum { ATTACHED_AT_START_MAX = 4096 };
enum { TIDS_MAX = 1 << 22 }; /* the kernel's highest pid_max */

static struct thread unattached = {.attention = 1, .region = &region_none};

__thread struct thread *thread_current = &unattached;
struct thread *threads;

THREAD_LOCAL bool thread_belongs_to_mpi;

static THREAD_LOCAL bool attaching;
static bool may_be_several;
static bool will_skip_exit; /* the C library has lost count, and the last thread will not call it */
static unsigned alive;
static uint8_t known_tids[TIDS_MAX / CHAR_BIT]; /* a bit for each last_tid */
static struct lock lock;
static pthread_key_t exit_key;

void threads_count_in(void)
{
    ATOMIC_ADD(alive, 1);
}

/* The keeper must not keep the process alive. */
void threads_count_out(void)
{
    if (ATOMIC_ADD(alive, -1U) > 1)
        return;
    keeper_stop();
    if (PEEK(will_skip_exit))
        process_end(ENDED_EXIT);
}

static void detach(void *tables)
{
    struct thread *thread = tables;
    thread_enter_profiler(thread);
    sampler_detach(thread);
    thread_note_placement(thread);
    activity_thread_ends(thread);
    POKE(thread->openmp.construct, NULL);
    POKE(thread->openmp.working_since, 0);
    POKE(thread->waiting.open, NULL);
    thread->openmp.is_waiting = thread->waiting.is_counted = thread->waits_in_call = false;
    thread->waiting.depth = 0;
    regions_close_all(thread);
    signal_stack_detach();
    counters_detach(thread);
    POKE(thread->call_frame, 0);
    thread_current = &unattached;
    thread_leave_profiler(thread);
    PUBLISH(thread->tid, 0);
    threads_count_out();
}

/* Our key is older than the program's, so its destructor waits a round for theirs. */
static void on_thread_exit(void *tables)
{
    static THREAD_LOCAL bool has_waited;
    if (tables != thread_current)
        return;
    if (has_waited || pthread_setspecific(exit_key, tables) != 0)
        aside_run(detach, tables);
    has_waited = true;
}

void thread_exit_abruptly(void)
{
    if (!thread_if_attached() || !process_is_caller() || thread_current->tid != kernel_thread_id())
        return;
    POKE(will_skip_exit, true);
    aside_run(detach, thread_current);
}

void threads_start(void)
{
    pthread_key_create(&exit_key, on_thread_exit);
}

static struct thread *reuse_exited(void)
{
    if (!threads || threads->number + 1 < THREADS_KEPT_APART)
        return NULL;
    FOR_LIST (thread, threads)
        if (!ACQUIRE(thread->tid) && thread->last_tid && thread != process_main_thread()) {
            NOTE_ONCE("Threads past the first %d share the rows of threads that had exited.",
                      THREADS_KEPT_APART);
            regions_hand_over(thread);
            POKE(thread->ignored, false);
            return thread;
        }
    return NULL;
}

static struct thread *create(void)
{
    struct arena arena = {0};
    struct thread *thread = arena_take(&arena, sizeof *thread);
    if (!thread)
        return NULL;
    thread->arena = arena;
    thread->binding_frames = thread->function_names = thread->openmp.by_place =
        thread->waiting.by_key = &index_empty;
    thread->number = threads ? threads->number + 1 : 0;
    if (!regions_create_root(thread))
        return NULL;
    LIST_PUSH(threads, thread);
    return thread;
}

static void set_known(pid_t tid, bool is_known)
{
    unsigned others = known_tids[tid / CHAR_BIT] & ~(1U << tid % CHAR_BIT);
    POKE(known_tids[tid / CHAR_BIT], (uint8_t)(others | (unsigned)is_known << tid % CHAR_BIT));
}

static struct thread *claim_tables(void)
{
    lock_take(&lock);
    struct thread *thread = reuse_exited();
    if (!thread)
        thread = create();
    if (thread) {
        set_known(thread->last_tid, false);
        POKE(thread->last_tid, kernel_thread_id());
        set_known(thread->last_tid, true);
        threads_count_in();
        POKE(thread->tid, thread->last_tid);
    }
    lock_release(&lock);
    return thread;
}

struct thread *thread_create_for_others(const char *name)
{
    lock_take(&lock);
    struct thread *thread = create();
    lock_release(&lock);
    if (thread)
        PUBLISH(thread->name, name);
    return thread;
}

bool thread_is_known(pid_t tid)
{
    return PEEK(known_tids[tid / CHAR_BIT]) >> tid % CHAR_BIT & 1;
}

/* A small part of any limit on address space. */
static unsigned most_attached_at_start(void)
{
    enum { BYTES_OF_A_THREAD = 512 * 1024, SHARE_OF_LIMIT = 16 };
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return (unsigned)SMALLER(limit.rlim_cur / SHARE_OF_LIMIT / BYTES_OF_A_THREAD,
                             ATTACHED_AT_START_MAX);
}

bool threads_have_room(void)
{
    unsigned most = most_attached_at_start();
    bool has_room = PEEK(alive) <= most;
    if (!has_room)
        NOTE_ONCE("Threads that started while %u others were alive were sampled without their "
                  "callers, if at all.",
                  most);
    return has_room;
}

struct thread *thread_if_attached(void)
{
    return thread_current == &unattached ? NULL : thread_current;
}

static void attach(void *programs_mask)
{
    struct thread *thread = claim_tables();
    if (!thread)
        return;
    pthread_setspecific(exit_key, thread);
    activity_thread_starts(thread);
    trace_attach(thread);
    thread->detail_ticks = thread->trace ? 0 : clock_from_ns(BLOCKED_FROM_NS);
    counters_attach(thread);
    regions_open_root(thread);
    signal_stack_attach();
    sampler_attach(thread, *(kernel_mask *)programs_mask & SIGNAL_BIT(SAMPLE_SIGNAL));
    thread_current = thread;
    process_thread_attached(thread);
}

struct thread *thread_attach_masked(kernel_mask mask)
{
    if (thread_if_attached() || attaching)
        return thread_if_attached();
    int saved_errno = errno;
    attaching = true;
    if (process_is_profiled())
        aside_run(attach, &mask);
    attaching = false;
    errno = saved_errno;
    return thread_if_attached();
}

struct thread *thread_attach(void)
{
    return LIKELY(thread_if_attached()) ? thread_current
                                        : thread_attach_masked(kernel_change_mask(SIG_BLOCK, 0));
}

void thread_run_as_outsider(void (*function)(void *), void *argument)
{
    struct thread *own = thread_current;
    thread_current = &unattached;
    function(argument);
    thread_current = own;
}

void threads_expect_several(void)
{
    POKE(may_be_several, true);
}

bool threads_may_be_several(void)
{
    return PEEK(may_be_several);
}

void threads_forget_in_child(void)
{
    if (thread_if_attached())
        thread_current->trace = NULL;
    thread_current = &unattached;
    threads = NULL;
    alive = 0;
    may_be_several = will_skip_exit = false;
}

/* A snapshot may still be reading the last list, so none is ever overwritten. */
static const char *lasting_copy(const char *cpus)
{
    static struct arena arena;
    static struct index *copies = &index_empty;
    char *copy = index_find(copies, hash_text(cpus) | 1);
    if (!copy && (copy = index_add_new(&copies, &arena, hash_text(cpus) | 1, CPUS_BYTES)))
        text_copy(copy, CPUS_BYTES, cpus);
    return copy;
}

void thread_note_placement(struct thread *thread)
{
    static struct lock placing;
    pid_t tid = ACQUIRE(thread->tid);
    if (!tid || !lock_try(&placing))
        return;
    POKE(thread->cpu_ns, os_events_cpu_ns_of(tid));
    char cpus[CPUS_BYTES] = "";
    if (*host_allowed_cpus(tid, cpus, sizeof cpus))
        PUBLISH(thread->cpus, lasting_copy(cpus));
    lock_release(&placing);
}
