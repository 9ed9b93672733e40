#include "src/runtime/keeper/keeper.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/format/schedule.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/keeper/commands.h"
#include "src/runtime/output/output.h"
#include "src/runtime/process.h"
#include "src/runtime/signals.h"
#include "src/runtime/switch.h"
#include "src/runtime/thread.h"

enum request { WAKE_TO_GREET = 1, WAKE_TO_STOP = 2, WAKE_TO_WRITE_LAST = 4 };

#define NEVER UINT64_MAX

static struct lock lock;
static pthread_t handle;
static bool running, wrote_last;
static uint32_t requests;

/* When each duty is next due, since the launch. */
static struct {
    uint64_t resume, stop, checkpoint, commands;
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

static void plan_checkpoint(uint64_t now)
{
    uint64_t interval = checkpoint_interval(now);
    uint64_t offset = schedule_offset(interval, process_rank(), process_ranks());
    due.checkpoint =
        interval == NEVER
            ? NEVER
            : launch_time_next_on_grid(now + interval - offset, interval) + offset - interval;
}

static uint64_t do_duties(void)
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
    uint64_t history_due = output_keep_history();
    if (must_write || now >= due.checkpoint) {
        output_write();
        plan_checkpoint(launch_time_now());
    }
    return SMALLER(SMALLER(due.resume, due.stop),
                   SMALLER(SMALLER(due.checkpoint, due.commands), history_due));
}

static void *run(void *unused)
{
    prctl(PR_SET_NAME, "hpcprof");
    for (;;) {
        uint32_t asked = __atomic_exchange_n(&requests, 0, __ATOMIC_ACQUIRE);
        if (asked & WAKE_TO_WRITE_LAST) {
            process_end(ENDED_SIGNAL);
            PUBLISH(wrote_last, true);
        }
        if (asked & WAKE_TO_STOP || process_has_ended())
            return NULL;
        /* A wide job's ranks must not all write at once. */
        if (asked & WAKE_TO_GREET && checkpoint_interval(0) != NEVER &&
            !schedule_is_staggered(process_ranks()))
            due.checkpoint = 0;
        uint64_t wait_ns = difference(do_duties(), launch_time_now());
        syscall(
            SYS_futex, &requests, FUTEX_WAIT_PRIVATE, 0,
            &(struct timespec){(time_t)(wait_ns / NS_PER_SECOND), (long)(wait_ns % NS_PER_SECOND)},
            NULL, 0);
    }
}

static void ask(enum request request)
{
    __atomic_fetch_or(&requests, request, __ATOMIC_RELEASE);
    syscall(SYS_futex, &requests, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

bool keeper_is_wanted(void)
{
    return settings.resume_after_s > 0 || settings.duration_s > 0 || settings.ring_buffer_s > 0 ||
           settings.checkpoint_interval_s > 0 || settings.trace;
}

void keeper_start(void)
{
    if (keeper_is_running())
        return;
    lock_take(&lock);
    if (!due.stop) {
        due.resume = timer_at(settings.resume_after_s);
        due.stop = timer_at(settings.duration_s);
        plan_checkpoint(launch_time_now());
    }
    if (!running) {
        sigset_t all, before;
        sigfillset(&all);
        signals_set_mask(&all, &before);
        PUBLISH(running, NEXT(pthread_create)(&handle, NULL, run, NULL) == 0);
        signals_set_mask(&before, NULL);
    }
    if (!running)
        note_add("No thread could be started, so there were no checkpoints, timers or commands.");
    lock_release(&lock);
}

void keeper_greet_rank(void)
{
    ask(WAKE_TO_GREET);
}

void keeper_stop_if_alone(void)
{
    lock_take(&lock);
    bool is_alone = true;
    FOR_LIST (thread, threads)
        is_alone &= !ACQUIRE(thread->tid);
    if (running && is_alone) {
        ask(WAKE_TO_STOP);
        NEXT(pthread_join)(handle, NULL);
        PUBLISH(running, false);
    }
    lock_release(&lock);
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
        syscall(SYS_nanosleep, &(struct timespec){0, 1000000}, NULL);
    return true;
}

void keeper_describe(struct process_row *row)
{
    uint64_t interval = checkpoint_interval(launch_time_now());
    row->commands_obeyed = commands_obeyed();
    row->command_interval_ns = keeper_is_running() ? schedule_command_interval(process_ranks()) : 0;
    row->checkpoint_interval_ns = interval == NEVER ? 0 : interval;
}
