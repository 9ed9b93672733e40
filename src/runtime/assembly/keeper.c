#include "src/runtime/assembly/keeper.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "src/format/schedule.h"
#include "src/runtime/assembly/commands.h"
#include "src/runtime/assembly/duties.h"
#include "src/runtime/assembly/ending.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/host.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/threads.h"
#include "src/runtime/sources/sampler/sampler.h"

enum request { WAKE_TO_GREET = 1, WAKE_TO_STOP = 2, WAKE_TO_WRITE_LAST = 4 };

static struct {
    struct lock lock;    /* for starting and stopping it */
    struct lock on_duty; /* held by the keeper, or by whoever stands in */
    pthread_t handle;
    bool is_running, wrote_last;
    uint32_t requests; /* it sleeps on this word */
} keeper;

static void do_duties(void *unused)
{
    duties_do();
}

static void do_duties_as_outsider(void *unused)
{
    thread_run_as_outsider(do_duties, NULL);
}

/* The duties wait for locks, so they are left if the signal has interrupted a holder of one. */
bool keeper_stand_in(void)
{
    bool is_needed = !keeper_is_running() && launch_time_now() >= duties_next_at();
    if (!is_needed || locks_held || !lock_try(&keeper.on_duty))
        return false;
    aside_run(do_duties_as_outsider, NULL);
    lock_release(&keeper.on_duty);
    return true;
}

/* Without a keeper, time slices end at the readings that threads take anyway. */
void keeper_stand_in_for_history(void)
{
    if (!keeper_is_running())
        output_keep_history();
}

static void serve(void *argument)
{
    uint32_t asked = *(uint32_t *)argument;
    if (asked & WAKE_TO_WRITE_LAST) {
        ending_write_last(ENDED_SIGNAL);
        PUBLISH(keeper.wrote_last, true);
    }
    if (process_has_ended())
        return;
    lock_take(&keeper.on_duty);
    if (asked & WAKE_TO_GREET)
        duties_ask_for_checkpoint();
    duties_do();
    lock_release(&keeper.on_duty);
}

static void sleep_until_needed(void)
{
    struct timespec wait = timespec_of(difference(duties_next_at(), launch_time_now()));
    kernel_call6(SYS_futex, (long)&keeper.requests, FUTEX_WAIT_PRIVATE, 0, (long)&wait, 0, 0);
}

static void *run(void *unused)
{
    enum { SIGNAL_OF_SETUID = 33 }; /* by which the C library has all threads change their user */
    kernel_set_mask(~SIGNAL_BIT(SIGNAL_OF_SETUID));
    prctl(PR_SET_NAME, "hpcprof");
    threads_set_keeper_id(kernel_thread_id());
    descriptors_leave_program();
    for (;;) {
        uint32_t asked = __atomic_exchange_n(&keeper.requests, 0, __ATOMIC_ACQUIRE);
        if (asked != WAKE_TO_STOP)
            aside_run(serve, &asked);
        if (asked & WAKE_TO_STOP)
            return NULL;
        sleep_until_needed();
    }
}

static void ask(enum request request)
{
    __atomic_fetch_or(&keeper.requests, request, __ATOMIC_RELEASE);
    kernel_call(SYS_futex, (long)&keeper.requests, FUTEX_WAKE_PRIVATE, 1);
}

/* Without samples, nobody would stand in. */
bool keeper_is_wanted(void)
{
    return duties_have_timers() || !sampler_is_on();
}

/* The usual stack is as large as the main thread's, and would count against a limit on memory. The
 * program's thread-local variables come out of it too, and may not fit a small one. */
static bool create_thread(void)
{
    enum { SMALL_STACK_BYTES = 512 * 1024 };
    __typeof__(&pthread_create) create = NEXT(pthread_create);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, SMALL_STACK_BYTES);
    bool is_created = (!checkers_are_present() && create(&keeper.handle, &small, run, NULL) == 0) ||
                      create(&keeper.handle, NULL, run, NULL) == 0;
    pthread_attr_destroy(&small);
    return is_created;
}

static void start_thread(void *unused)
{
    kernel_set_mask(ALL_SIGNALS); /* for the new thread to inherit */
    lock_take(&keeper.lock);
    threads_expect_several();
    if (!keeper.is_running)
        PUBLISH(keeper.is_running, create_thread());
    if (!keeper.is_running)
        note_add("No thread could be started, so there were checkpoints, timers and commands only "
                 "while the program computed.");
    lock_release(&keeper.lock);
}

/* In a forked child a sanitizer would still count the keeper, and refuse or hang. */
void keeper_start(void)
{
    if (!keeper_is_running() && !host_is_script_runner() && !checkers.is_bypassed)
        aside_run(start_thread, NULL);
}

void keeper_greet_rank(void)
{
    ask(WAKE_TO_GREET);
}

/* The kernel counts a thread for a moment after it has been joined. */
static void wait_until_gone(pid_t tid)
{
    enum { PATIENCE_YIELDS = 10000 };
    for (int i = 0; i < PATIENCE_YIELDS && kernel_call(SYS_tgkill, getpid(), tid, 0) == 0; i++)
        sched_yield();
}

static void stop_thread(void *was_running)
{
    lock_take(&keeper.lock);
    *(bool *)was_running = keeper.is_running;
    if (keeper.is_running) {
        ask(WAKE_TO_STOP);
        NEXT(pthread_join)(keeper.handle, NULL);
        wait_until_gone(threads_keeper_id());
        PUBLISH(keeper.is_running, false);
        threads_set_keeper_id(0);
    }
    lock_release(&keeper.lock);
}

bool keeper_stop(void)
{
    bool was_running = false;
    if (keeper_is_running() && owner_is_caller())
        aside_run(stop_thread, &was_running);
    return was_running;
}

void keeper_forget_in_child(void)
{
    keeper.is_running = keeper.wrote_last = false;
    keeper.requests = 0;
}

bool keeper_is_running(void)
{
    return ACQUIRE(keeper.is_running);
}

bool keeper_write_last(void)
{
    enum { PATIENCE_MS = 3000 };
    if (!keeper_is_running())
        return false;
    ask(WAKE_TO_WRITE_LAST);
    struct timespec millisecond = timespec_of(NS_PER_MILLISECOND);
    for (int waited = 0; waited < PATIENCE_MS && !ACQUIRE(keeper.wrote_last); waited++)
        kernel_call(SYS_nanosleep, (long)&millisecond, 0, 0);
    return true;
}

void keeper_describe(struct process_row *row)
{
    uint64_t interval = duties_checkpoint_interval(launch_time_now());
    row->commands_obeyed = commands_obeyed();
    row->command_interval_ns = keeper_is_running() ? schedule_command_interval(process_ranks()) : 0;
    row->checkpoint_interval_ns = interval == NEVER ? 0 : interval;
}
