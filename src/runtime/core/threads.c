#include "src/runtime/core/threads.h"

#include <limits.h>
#include <sys/resource.h>

#include "src/common/text.h"
#include "src/runtime/base/host.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/base/os_events.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/upcalls.h"

/* Past this many, or fewer under a limit on address space, a new thread continues the tables of one
 * that has exited. */
enum { THREADS_KEPT_APART = 256 };

/* Each attached thread takes mappings, which slow every fork and which the kernel limits. */
enum { ATTACHED_AT_START_MAX = 4096 };

enum { TIDS_MAX = 1 << 22 }; /* the kernel's highest pid_max */
enum { CPUS_BYTES = 120 };

struct thread *threads;

static struct {
    struct lock lock; /* for adding to the list, and for claiming tables */
    struct thread *main;
    pid_t keeper_id;
    unsigned alive;
    unsigned room; /* for how many tables, as last seen; 0 before that */
    bool may_be_several, skips_exit;
    uint8_t known_tids[TIDS_MAX / CHAR_BIT]; /* a bit for each last_tid */
} census;

/* Each list of CPUs that a thread has had. A snapshot may still be reading an old one, so none is
 * ever overwritten. */
static struct {
    struct lock lock;
    struct arena arena;
    struct index *by_hash;
} cpu_lists = {.by_hash = &index_empty};

static struct thread *create(void)
{
    struct arena arena = {0};
    struct thread *thread = arena_take(&arena, active_sources.thread_bytes);
    if (!thread)
        return NULL;
    thread->arena = arena;
    thread->binding_frames = thread->function_names = &index_empty;
    thread->number = threads ? threads->number + 1 : 0;
    TELL_SOURCES(thread_created, thread);
    if (!regions_create_root(thread))
        return NULL;
    LIST_PUSH(threads, thread);
    return thread;
}

static struct thread *reuse_exited(void)
{
    unsigned room = PEEK(census.room),
             apart = room ? SMALLER(room, THREADS_KEPT_APART) : THREADS_KEPT_APART;
    if (!threads || threads->number + 1 < apart)
        return NULL;
    FOR_LIST (thread, threads) {
        bool has_exited = !ACQUIRE(thread->tid) && thread->last_tid;
        if (!has_exited || thread == threads_main())
            continue;
        NOTE_ONCE("Threads past the first %u share the rows of threads that had exited.", apart);
        regions_hand_over(thread);
        POKE(thread->ignored, false);
        return thread;
    }
    return NULL;
}

static void set_known(pid_t tid, bool is_known)
{
    uint8_t *byte = &census.known_tids[tid / CHAR_BIT];
    unsigned bit = 1U << tid % CHAR_BIT;
    POKE(*byte, (uint8_t)(is_known ? *byte | bit : *byte & ~bit));
}

bool threads_know(pid_t tid)
{
    return PEEK(census.known_tids[tid / CHAR_BIT]) & 1U << tid % CHAR_BIT;
}

struct thread *threads_claim_tables(void)
{
    lock_take(&census.lock);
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
    lock_release(&census.lock);
    return thread;
}

void threads_release_tables(struct thread *thread)
{
    PUBLISH(thread->tid, 0);
    threads_count_out();
}

struct thread *threads_create_for_others(const char *name)
{
    lock_take(&census.lock);
    struct thread *thread = create();
    lock_release(&census.lock);
    if (thread)
        PUBLISH(thread->name, name);
    return thread;
}

struct thread *threads_main(void)
{
    return ACQUIRE(census.main);
}

void threads_set_main(struct thread *thread)
{
    PUBLISH(census.main, thread);
}

pid_t threads_keeper_id(void)
{
    return ACQUIRE(census.keeper_id);
}

void threads_set_keeper_id(pid_t tid)
{
    PUBLISH(census.keeper_id, tid);
}

void threads_count_in(void)
{
    ATOMIC_ADD(census.alive, 1);
}

void threads_count_out(void)
{
    unsigned alive_before = ATOMIC_ADD(census.alive, -1U);
    if (alive_before <= 1)
        upcalls.last_thread_left(PEEK(census.skips_exit));
}

void threads_expect_no_exit(void)
{
    POKE(census.skips_exit, true);
}

/* A small part of any limit on address space, which the program may change as it runs. */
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
    POKE(census.room, most);
    bool has_room = PEEK(census.alive) <= most;
    if (!has_room)
        NOTE_ONCE("Threads that started while %u others were alive were sampled without their "
                  "callers, if at all.",
                  most);
    return has_room;
}

void threads_expect_several(void)
{
    POKE(census.may_be_several, true);
}

bool threads_may_be_several(void)
{
    return PEEK(census.may_be_several);
}

static const char *lasting_copy(const char *cpus)
{
    uint64_t key = index_key_of_hash(hash_text(cpus));
    char *copy = index_find(cpu_lists.by_hash, key);
    if (copy)
        return copy;
    copy = index_add_new(&cpu_lists.by_hash, &cpu_lists.arena, key, CPUS_BYTES);
    if (copy)
        text_copy(copy, CPUS_BYTES, cpus);
    return copy;
}

void threads_note_placement(struct thread *thread)
{
    pid_t tid = ACQUIRE(thread->tid);
    if (!tid || !lock_try(&cpu_lists.lock))
        return;
    POKE(thread->cpu_ns, os_events_cpu_ns_of(tid));
    char cpus[CPUS_BYTES] = "";
    if (*host_allowed_cpus(tid, cpus, sizeof cpus))
        PUBLISH(thread->cpus, lasting_copy(cpus));
    lock_release(&cpu_lists.lock);
}

void threads_forget_in_child(void)
{
    thread_forget_in_child();
    threads = census.main = NULL;
    census.keeper_id = 0;
    census.alive = 0;
    census.may_be_several = census.skips_exit = false;
}
