#include "src/runtime/assembly/duties.h"

#include "src/format/schedule.h"
#include "src/runtime/assembly/commands.h"
#include "src/runtime/assembly/keeper.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/switch.h"

static struct {
    uint64_t resume, stop, checkpoint, commands;
    uint64_t any; /* the earliest of those, and of the history's */
} due;

bool duties_have_timers(void)
{
    return settings.resume_after_s > 0 || settings.duration_s > 0 || settings.ring_buffer_s > 0 ||
           settings.checkpoint_interval_s > 0;
}

static uint64_t timer_at(double seconds)
{
    return seconds > 0 ? seconds_to_ns(seconds) : NEVER;
}

static bool user_chose_interval(void)
{
    return settings.checkpoint_interval_s >= 0;
}

uint64_t duties_checkpoint_interval(uint64_t now)
{
    return user_chose_interval() ? timer_at(settings.checkpoint_interval_s)
                                 : schedule_checkpoint_interval(now, process_ranks());
}

/* All ranks keep to one grid of the real-time clock, each shifted by its own offset. The interval
 * is added and taken off again so that nothing goes below 0. */
static uint64_t regular_checkpoint(uint64_t now)
{
    uint64_t interval = duties_checkpoint_interval(now);
    if (interval == NEVER)
        return NEVER;
    uint64_t offset = schedule_offset(interval, process_rank(), process_ranks());
    return launch_time_next_on_grid(now + interval - offset, interval) + offset - interval;
}

/* Duties that come with samples stop when the program blocks, so the young lose less by an early
 * checkpoint at each doubling of their age. */
static uint64_t early_checkpoint(uint64_t now)
{
    enum { FIRST_NS = 50000000 };
    bool is_wanted = !keeper_is_running() && !process_is_minor() && !settings.repeat &&
                     !user_chose_interval() && !schedule_is_staggered(process_ranks());
    uint64_t age = difference(now, span_start_ns());
    return is_wanted ? now + LARGER(age, FIRST_NS) : NEVER;
}

static void plan_checkpoint(uint64_t now)
{
    uint64_t regular = regular_checkpoint(now), early = early_checkpoint(now);
    due.checkpoint = SMALLER(regular, early);
}

/* A short child must not get a file of its own merely by living across a checkpoint, so a minor
 * process lets one interval pass first. */
void duties_plan(void)
{
    uint64_t now = launch_time_now();
    due.resume = timer_at(settings.resume_after_s);
    due.stop = timer_at(settings.duration_s);
    due.commands = due.any = process_is_minor() ? now + schedule_command_interval(1) : now;
    plan_checkpoint(process_is_minor() ? now + schedule_checkpoint_interval(0, 1) : now);
}

uint64_t duties_next_at(void)
{
    return process_has_ended() ? NEVER : PEEK(due.any);
}

void duties_ask_for_checkpoint(void)
{
    if (duties_checkpoint_interval(0) != NEVER && !schedule_is_staggered(process_ranks()))
        due.checkpoint = 0;
}

static void run_timers(uint64_t now)
{
    if (now >= due.resume) {
        switch_lift(HOLD_TIMER | HOLD_PROGRAM, BY_RESUME_AFTER);
        due.resume = NEVER;
    }
    if (now >= due.stop) {
        switch_hold(HOLD_STOPPED, BY_DURATION);
        due.stop = NEVER;
    }
}

void duties_do(void)
{
    uint64_t now = launch_time_now();
    run_timers(now);
    bool must_answer = false;
    if (now >= due.commands) {
        must_answer = commands_obey();
        due.commands = launch_time_next_on_grid(now, schedule_command_interval(process_ranks()));
    }
    TELL_SOURCES(survey);
    uint64_t history_due = output_keep_history();
    if (must_answer || now >= due.checkpoint) {
        output_write();
        plan_checkpoint(launch_time_now());
    }
    uint64_t timers = SMALLER(due.resume, due.stop), files = SMALLER(due.checkpoint, due.commands);
    POKE(due.any, SMALLER(SMALLER(timers, files), history_due));
}
