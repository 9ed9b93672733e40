#include "src/runtime/sources/sampler/sampler.h"

#include "src/runtime/base/signals/actions.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/sources/sampler/blocking.h"
#include "src/runtime/sources/sampler/books.h"
#include "src/runtime/sources/sampler/charges.h"
#include "src/runtime/sources/sampler/handler.h"
#include "src/runtime/sources/sampler/plan.h"
#include "src/runtime/sources/sampler/sample_rows.h"
#include "src/runtime/sources/sampler/silences.h"
#include "src/runtime/sources/sampler/stacks.h"
#include "src/runtime/sources/sampler/strangers.h"

static bool start(void)
{
    blocking_start();
    if (settings.collect != COLLECT_COUNTING)
        plan_choose();
    if (plan.method == SAMPLING_OFF)
        return false;
    modules_refresh();
    stacks_start();
    actions_intercept((struct interception){.number = SAMPLE_SIGNAL,
                                            .take = handler_take_signal,
                                            .mask_will_return = blocking_follow_mask});
    return true;
}

static void process_was_forked(void)
{
    charges_excused = (struct excused){0};
    strangers_forget_in_child();
    plan_restart();
}

static void thread_created(struct thread *thread)
{
    call_tree_init(&sampler_of(thread)->tree);
}

static void thread_starts(struct thread *thread, kernel_mask programs_mask)
{
    enum { THREAD_START_MAX_NS = 2000000 };
    struct sampler *sampler = sampler_of(thread);
    bool is_blocked = programs_mask & SIGNAL_BIT(SAMPLE_SIGNAL);
    sampler->last_node = NULL;
    POKE(sampler->mark.cpu_ns, read_clock_ns(CLOCK_THREAD_CPUTIME_ID));
    POKE(sampler->blocked, !pace_start(&sampler->pace, thread->tid, is_blocked));
    charges_mark_now(thread);
    /* What a new thread has used so far went on its start, most of it ours. */
    if (thread->number > 0 && sampler->mark.cpu_ns < THREAD_START_MAX_NS)
        ATOMIC_ADD(charges_excused.cpu_ns, sampler->mark.cpu_ns);
}

static void thread_will_end(struct thread *thread)
{
    silences_stop_trigger(thread);
    trigger_close(&sampler_of(thread)->pace.trigger);
}

/* After MPI_Init: drops what was sampled outside regions so far, and starts again at the shortest
 * period. */
static void span_begins(struct thread *main_thread, bool is_first)
{
    struct sampler *sampler = sampler_of(main_thread);
    if (is_first)
        return;
    thread_enter_profiler(main_thread);
    modules_refresh();
    FOR_LIST (cell, sampler->tree.cells)
        if (!cell->region->parent) {
            POKE(cell->weight.samples, 0);
            POKE(cell->weight.ns, 0);
            POKE(cell->weight.events, 0);
        }
    POKE(charges_excused.cpu_ns, 0);
    plan_restart();
    sampler->pace.timer_samples_left = 0;
    thread_leave_profiler(main_thread);
}

/* A resume brings the calling thread's trigger back to speed. Others' follow by themselves. */
static void switch_flipped(struct thread *thread, bool is_paused)
{
    if (!thread || is_paused)
        return;
    struct sampler *sampler = sampler_of(thread);
    if (!sampler->blocked && pace_is_behind(&sampler->pace))
        charges_catch_up(thread);
    POKE(sampler->mark.word, PEEK(clock_word));
}

static void describe_process(struct process_row *row)
{
    row->sampling = plan.method;
    row->samples_dropped = PEEK(charges_excused.samples);
    row->sample_event = plan.method == SAMPLING_EVENT ? settings.sample_event : NULL;
}

struct source sampler_source = {
    .name = "sampler",
    .start = start,
    .thread_bytes = sizeof(struct sampler),
    .on.process_joins_mpi = books_learn_mpi,
    .on.process_was_forked = process_was_forked,
    .on.span_begins = span_begins,
    .on.switch_flipped = switch_flipped,
    .on.survey = strangers_survey,
    .on.thread_created = thread_created,
    .on.thread_starts = thread_starts,
    .on.thread_will_end = thread_will_end,
    .on.reading = silences_settle,
    .on.call_passed_alarm = silences_settle_call,
    .on.add_thread_rows = sample_rows_add,
    .on.describe_process = describe_process,
    .on.finish_record = books_close,
};
