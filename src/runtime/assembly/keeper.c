#include "src/runtime/assembly/keeper.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "src/format/schedule.h"
#include "src/runtime/assembly/commands.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/host.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/thread.h"
#include "src/runtime/sources/sampler/sampler.h"
#include "src/runtime/sources/sampler/strangers.h"

enum request { WAKE_TO_GREET = 1, WAKE_TO_STOP = 2, WAKE_TO_WRITE_LAST = 4 };

#define NEVER UINT64_MAX

static struct lock lock, on_duty;
static pthread_t handle;
static pid_t tid;
static bool running, wrote_last;
static uint32_t requests;

/* When each duty is next due, since the launch. */
static struct {
    uint64_t resume, stop, checkpoint, commands, any;
} due;

static uint64_t timer_at(double seconds)
{
    return seconds > 0 ? seconds_to_ns(seconds) : NEVER;
}

static uint64_t checkpoint_interval(uint64_t now)
{
    return settings.checkpoint_interval_s >= 0 ? timer_at(settings.checkpoint_interval_s)
                                               : schedule_checkpoint_interval(now, process_ranks());
}

/* Duties that come with samples stop when the program blocks, so the young lose less by an early
 * checkpoint at each doubling of their age. */
static uint64_t early_checkpoint(uint64_t now)
{
    enum { FIRST_NS = 50000000 };
    bool is_wanted = !keeper_is_running() && !process_is_minor() && !settings.repeat &&
                     settings.checkpoint_interval_s < 0 && !schedule_is_staggered(process_ranks());
    return is_wanted ? now + LARGER(difference(now, span_start_ns()), FIRST_NS) : NEVER;
}

static void plan_checkpoint(uint64_t now)
{
    uint64_t interval = checkpoint_interval(now);
    uint64_t offset = schedule_offset(interval, process_rank(), process_ranks());
    uint64_t regular =
        interval == NEVER
            ? NEVER
            : launch_time_next_on_grid(now + interval - offset, interval) + offset - interval;
    uint64_t early = early_checkpoint(now);
    due.checkpoint = SMALLER(regular, early);
}

/* A short child must not get a file of its own merely by living across a checkpoint. */
void keeper_plan(void)
{
    uint64_t now = launch_time_now();
    due.resume = timer_at(settings.resume_after_s);
    due.stop = timer_at(settings.duration_s);
    due.commands = due.any = process_is_minor() ? now + schedule_command_interval(1) : now;
    plan_checkpoint(process_is_minor() ? now + schedule_checkpoint_interval(0, 1) : now);
}

static void do_duties(void *unused)
{
    uint64_t now = launch_time_now();
    bool must_write = false;
    if (now >= due.resume) {
        switch_lift(HOLD_TIMER | HOLD_PROGRAM, BY_RESUME_AFTER);
        due.resume = NEVER;
    }
    if (now >= due.stop) {
        switch_hold(HOLD_STOPPED, BY_DURATION);
        due.stop = NEVER;
    }
    if (now >= due.commands) {
        must_write = commands_obey();
        due.commands = launch_time_next_on_grid(now, schedule_command_interval(process_ranks()));
    }
    strangers_survey();
    uint64_t history_due = output_keep_history();
    if (must_write || now >= due.checkpoint) {
        output_write();
        plan_checkpoint(launch_time_now());
    }
    POKE(due.any, SMALLER(SMALLER(due.resume, due.stop),
                          SMALLER(SMALLER(due.checkpoint, due.commands), history_due)));
}

static void do_duties_as_outsider(void *unused)
{
    thread_run_as_outsider(do_duties, NULL);
}

bool keeper_stand_in(void)
{
    if (keeper_is_running() || locks_held || launch_time_now() < PEEK(due.any) ||
        process_has_ended() || !lock_try(&on_duty))
        return false;
    aside_run(do_duties_as_outsider, NULL);
    lock_release(&on_duty);
    return true;
}

static void serve(void *argument)
{
    uint32_t asked = *(uint32_t *)argument;
    if (asked & WAKE_TO_WRITE_LAST) {
        process_end(ENDED_SIGNAL);
        PUBLISH(wrote_last, true);
    }
    if (process_has_ended()) {
        POKE(due.any, NEVER);
        return;
    }
    lock_take(&on_duty);
    /* A wide job's ranks must not all write at once. */
    if (asked & WAKE_TO_GREET && checkpoint_interval(0) != NEVER &&
        !schedule_is_staggered(process_ranks()))
        due.checkpoint = 0;
    do_duties(NULL);
    lock_release(&on_duty);
}

static void *run(void *unused)
{
    enum { SIGNAL_OF_SETUID = 33 }; /* by which the C library has all threads change their user */
    kernel_set_mask(~SIGNAL_BIT(SIGNAL_OF_SETUID));
    prctl(PR_SET_NAME, "hpcprof");
    PUBLISH(tid, kernel_thread_id());
    descriptors_leave_program();
    for (;;) {
        uint32_t asked = __atomic_exchange_n(&requests, 0, __ATOMIC_ACQUIRE);
        if (asked == WAKE_TO_STOP)
            return NULL;
        aside_run(serve, &asked);
        if (asked & WAKE_TO_STOP)
            return NULL;
        uint64_t wait_ns = difference(PEEK(due.any), launch_time_now());
        struct timespec wait = {(time_t)(wait_ns / NS_PER_SECOND), (long)(wait_ns % NS_PER_SECOND)};
        kernel_call6(SYS_futex, (long)&requests, FUTEX_WAIT_PRIVATE, 0, (long)&wait, 0, 0);
    }
}

static void ask(enum request request)
{
    __atomic_fetch_or(&requests, request, __ATOMIC_RELEASE);
    kernel_call(SYS_futex, (long)&requests, FUTEX_WAKE_PRIVATE, 1);
}

bool keeper_has_timers(void)
{
    return settings.resume_after_s > 0 || settings.duration_s > 0 || settings.ring_buffer_s > 0 ||
           settings.checkpoint_interval_s > 0;
}

bool keeper_is_wanted(void)
{
    return keeper_has_timers() || !sampler_is_on();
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
    bool is_created = (!checkers_are_present() && create(&handle, &small, run, NULL) == 0) ||
                      create(&handle, NULL, run, NULL) == 0;
    pthread_attr_destroy(&small);
    return is_created;
}

static void start_thread(void *unused)
{
    kernel_set_mask(ALL_SIGNALS); /* for the new thread to inherit */
    lock_take(&lock);
    threads_expect_several();
    if (!running)
        PUBLISH(running, create_thread());
    if (!running)
        note_add("No thread could be started, so there were checkpoints, timers and commands only "
                 "while the program computed.");
    lock_release(&lock);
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
static void stop_thread(void *was_running)
{
    enum { PATIENCE_YIELDS = 10000 };
    lock_take(&lock);
    *(bool *)was_running = running;
    if (running) {
        ask(WAKE_TO_STOP);
        NEXT(pthread_join)(handle, NULL);
        for (int i = 0; i < PATIENCE_YIELDS && kernel_call(SYS_tgkill, getpid(), tid, 0) == 0; i++)
            sched_yield();
        PUBLISH(running, false);
        POKE(tid, 0);
    }
    lock_release(&lock);
}

bool keeper_stop(void)
{
    bool was_running = false;
    if (keeper_is_running() && process_is_caller())
        aside_run(stop_thread, &was_running);
    return was_running;
}

void keeper_forget_in_child(void)
{
    running = wrote_last = false;
    requests = 0;
    tid = 0;
}

pid_t keeper_thread_id(void)
{
    return PEEK(tid);
}

uint64_t keeper_cpu_ns(void)
{
    return keeper_thread_id() ? os_events_cpu_ns_of(keeper_thread_id()) : 0;
}

bool keeper_is_running(void)
{
    return ACQUIRE(running);
}

bool keeper_write_last(void)
{
    enum { PATIENCE_MS = 3000 };
    if (!keeper_is_running())
        return false;
    ask(WAKE_TO_WRITE_LAST);
    for (int waited = 0; waited < PATIENCE_MS && !ACQUIRE(wrote_last); waited++)
        kernel_call(SYS_nanosleep, (long)&(struct timespec){0, 1000000}, 0, 0);
    return true;
}

void keeper_describe(struct process_row *row)
{
    uint64_t interval = checkpoint_interval(launch_time_now());
    row->commands_obeyed = commands_obeyed();
    row->command_interval_ns = keeper_is_running() ? schedule_command_interval(process_ranks()) : 0;
    row->checkpoint_interval_ns = interval == NEVER ? 0 : interval;
}
