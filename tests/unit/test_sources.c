/* The runtime's core, with sources of the test's own and no assembly. That it links at all shows
 * that the core names no source. `tally_source` is also the smallest example of one. */
#include <pthread.h>
#include <stdio.h>
#include <sys/time.h>

#include "src/runtime/core/activity.h"
#include "src/runtime/core/object_table.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/threads.h"
#include "src/runtime/core/upcalls.h"
#include "tests/unit/unit.h"

/* What the sources have heard since the test began, as words. */
static char heard[1024];

static void hear(const char *word)
{
    size_t length = strlen(heard);
    snprintf(heard + length, sizeof heard - length, "%s%s", length ? " " : "", word);
}

/* ---- A source that counts each region's instances, and each thread's readings */

struct thread_tally {
    uint64_t readings;
};

struct region_tally {
    uint64_t instances;
};

static struct source tally_source;

static struct thread_tally *tally_of_thread(const struct thread *thread)
{
    return source_thread_state(&tally_source, thread);
}

static struct region_tally *tally_of_region(const struct region *region)
{
    return source_region_state(&tally_source, region);
}

static void tally_reading(struct thread *thread, uint64_t cpu_ns)
{
    tally_of_thread(thread)->readings++;
}

static void tally_opening(struct thread *thread, struct region *region, bool *wants_end)
{
    tally_of_region(region)->instances++;
}

static void tally_thread_starts(struct thread *thread, kernel_mask programs_mask)
{
    hear("tally:starts");
}

static struct source tally_source = {
    .name = "tally",
    .thread_bytes = sizeof(struct thread_tally),
    .region_bytes = sizeof(struct region_tally),
    .on.thread_starts = tally_thread_starts,
    .on.reading = tally_reading,
    .on.region_will_open = tally_opening,
};

/* ---- One that says what it hears, and fills its states so that an overlap would show */

enum { NOISE_BYTES = 100, NOISE = 0xa5 };

static struct source echo_source;

static void echo_thread_created(struct thread *thread)
{
    memset(source_thread_state(&echo_source, thread), NOISE, NOISE_BYTES);
}

static void echo_region_created(struct thread *thread, struct region *region)
{
    memset(source_region_state(&echo_source, region), NOISE, NOISE_BYTES);
}

static void echo_thread_starts(struct thread *thread, kernel_mask programs_mask)
{
    hear("starts");
}

static void echo_thread_will_end(struct thread *thread)
{
    hear("will-end");
}

static void echo_thread_has_ended(struct thread *thread)
{
    hear("has-ended");
}

static void echo_closing(struct thread *thread, struct region *region, uint64_t now)
{
    hear(region->parent ? "closes" : "closes-root");
}

static void echo_flip(struct thread *thread, bool is_paused)
{
    hear(is_paused ? "paused" : "resumed");
}

static void echo_wait_begins(struct thread *thread, enum wait_kind kind)
{
    hear("waits");
}

static void echo_wait_ends(struct thread *thread, enum wait_kind kind)
{
    hear("works");
}

static void echo_region_changed(struct thread *thread, uint64_t now)
{
    hear("changed");
}

static struct source echo_source = {
    .name = "echo",
    .thread_bytes = NOISE_BYTES,
    .region_bytes = NOISE_BYTES,
    .on.switch_flipped = echo_flip,
    .on.thread_created = echo_thread_created,
    .on.thread_starts = echo_thread_starts,
    .on.thread_will_end = echo_thread_will_end,
    .on.thread_has_ended = echo_thread_has_ended,
    .on.region_created = echo_region_created,
    .on.region_will_close = echo_closing,
    .on.wait_begins = echo_wait_begins,
    .on.wait_ends = echo_wait_ends,
    .on.region_changed = echo_region_changed,
};

/* ---- One that takes no part */

static bool decline(void)
{
    return false;
}

static void absent_thread_starts(struct thread *thread, kernel_mask programs_mask)
{
    hear("absent:starts");
}

static struct source absent_source = {.name = "absent",
                                      .start = decline,
                                      .thread_bytes = 1,
                                      .on.thread_starts = absent_thread_starts};

/* ---- One that counts the calls of two functions, as a source of file operations would */

static struct outside_function counted_functions[] = {OUTSIDE_FUNCTION("put", 0),
                                                      OUTSIDE_FUNCTION("get", 0)};

static struct source calls_source;

static struct object_table *calls_of(const struct thread *thread)
{
    return source_thread_state(&calls_source, thread);
}

static void counted_call_begins(struct thread *thread, const struct outside_call *call)
{
    if (call->function == &counted_functions[0] || call->function == &counted_functions[1])
        object_table_open(calls_of(thread), thread, call);
}

static void counted_call_ends(struct thread *thread, uint64_t bytes)
{
    object_table_close(calls_of(thread), bytes, 0);
}

static struct source calls_source = {
    .name = "calls",
    .thread_bytes = sizeof(struct object_table),
    .on.outside_call_begins = counted_call_begins,
    .on.outside_call_ends = counted_call_ends,
};

/* ---- In place of the assembly */

static bool start(void)
{
    static struct source *const list[] = {&tally_source, &absent_source, &calls_source,
                                          &echo_source};
    clock_start();
    thread_prepare_attaching();
    sources_start(list, COUNT_OF(list));
    return true;
}

static void begin_collecting(struct thread *thread)
{
    threads_set_main(thread);
    span_begin(thread, true);
    switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
}

static void do_nothing(void)
{
}

const struct upcalls upcalls = {
    .start = start, .first_thread_attached = begin_collecting, .keep_history = do_nothing};

/* ---- Tests */

static int attach(void **state)
{
    *state = thread_attach();
    heard[0] = '\0';
    return *state ? 0 : -1;
}

static uint64_t key_of(uint32_t name)
{
    return region_key(MARKER_REGION, 0, name);
}

static void *leave_a_region_open(void *unused)
{
    region_begin(thread_attach(), key_of(1), 0);
    return NULL;
}

static void hooks_come_in_the_order_of_the_list_and_of_a_threads_life(void **state)
{
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, leave_a_region_open, NULL), 0);
    pthread_join(other, NULL);
    assert_string_equal(heard, "tally:starts starts will-end closes closes-root has-ended");
    assert_int_equal(absent_source.thread_offset, 0);
}

static bool is_noise(const unsigned char *bytes)
{
    for (size_t i = 0; i < NOISE_BYTES; i++)
        if (bytes[i] != NOISE)
            return false;
    return true;
}

static void each_source_has_its_own_state_in_each_region(void **state)
{
    enum { FIRST_NAME = 2, NAMES = 3 };
    struct thread *thread = *state;
    uint64_t planted[NAMES] = {0};
    for (int i = 0; i < 100; i++) {
        uint32_t which = (uint32_t)random_below(NAMES);
        region_begin(thread, key_of(FIRST_NAME + which), 0);
        assert_true(region_end(thread, (struct region_match){.key = key_of(FIRST_NAME + which)}));
        planted[which]++;
    }
    for (uint32_t which = 0; which < NAMES; which++) {
        const struct region *region =
            region_child(thread, thread->root, key_of(FIRST_NAME + which));
        assert_int_equal(region->calls, planted[which]);
        assert_int_equal(tally_of_region(region)->instances, planted[which]);
        assert_true(is_noise(source_region_state(&echo_source, region)));
    }
    assert_true(is_noise(source_thread_state(&echo_source, thread)));
}

static void only_a_flip_of_the_switch_takes_a_reading(void **state)
{
    const struct thread_tally *tally = tally_of_thread(*state);
    uint64_t before = tally->readings;
    switch_hold(HOLD_PROGRAM, BY_PCONTROL);
    switch_hold(HOLD_OPERATOR, BY_COMMAND);
    switch_lift(HOLD_PROGRAM, BY_PCONTROL);
    switch_lift(HOLD_OPERATOR, BY_COMMAND);
    assert_string_equal(heard, "paused resumed");
    assert_int_equal(tally->readings - before, 2);
}

static void changes_of_region_are_told_only_on_a_followed_thread(void **state)
{
    struct thread *thread = *state;
    for (int is_followed = 0; is_followed <= 1; is_followed++) {
        thread->is_followed = is_followed;
        region_begin(thread, key_of(1), 0);
        region_end(thread, (struct region_match){.key = key_of(1)});
    }
    thread->is_followed = false;
    assert_string_equal(heard, "closes changed closes changed");
}

static void only_the_outermost_call_of_the_programs_own_is_reported(void **state)
{
    static struct outside_function nap = OUTSIDE_FUNCTION("nap", OUTSIDE_IDLES);
    struct thread *thread = *state;
    outside_call_begins(THIS_OUTSIDE_CALL(&nap, 0));
    outside_call_begins(THIS_OUTSIDE_CALL(&nap, 0));
    outside_call_ends(0);
    assert_string_equal(heard, "waits");
    outside_call_ends(0);
    assert_string_equal(heard, "waits works");
    thread->call_frame = 1; /* as inside MPI */
    outside_call_begins(THIS_OUTSIDE_CALL(&nap, 0));
    outside_call_ends(0);
    thread->call_frame = 0;
    assert_string_equal(heard, "waits works");
}

/* In place of a wrapper. */
static __attribute__((noinline)) void move(size_t function, uintptr_t object, uint64_t bytes)
{
    outside_call_begins(THIS_OUTSIDE_CALL(&counted_functions[function], object));
    outside_call_ends(bytes);
}

static struct thread_part part_of(const struct thread *thread)
{
    return (struct thread_part){.thread = thread, .regions = thread->regions};
}

/* Over all regions and sites. */
static struct object_totals totals_in(struct thread_part part, size_t function, uintptr_t object)
{
    const struct object_table *table = calls_of(part.thread);
    struct object_totals sum = {0}, totals;
    FOR_LIST (entry, table->entries)
        if (entry->site->function == &counted_functions[function].function &&
            entry->object == object && object_table_read(table, entry, &part, &totals)) {
            sum.calls += totals.calls;
            sum.bytes += totals.bytes;
        }
    return sum;
}

/* Both functions are called from one place, so only their ids tell their sites apart. */
static void calls_and_bytes_are_exact_and_leave_pauses_out(void **state)
{
    enum { FUNCTIONS = COUNT_OF(counted_functions), OBJECTS = 3 };
    struct object_totals planted[FUNCTIONS][OBJECTS] = {{{0}}};
    for (int i = 0; i < 300; i++) {
        size_t function = random_below(FUNCTIONS), object = random_below(OBJECTS);
        uint64_t bytes = random_below(1000);
        bool is_paused = random_below(4) == 0;
        if (is_paused)
            switch_hold(HOLD_PROGRAM, BY_PCONTROL);
        move(function, object, bytes);
        switch_lift(HOLD_PROGRAM, BY_PCONTROL);
        planted[function][object].calls += is_paused ? 0 : 1;
        planted[function][object].bytes += is_paused ? 0 : bytes;
    }
    for (size_t function = 0; function < FUNCTIONS; function++)
        for (size_t object = 0; object < OBJECTS; object++) {
            struct object_totals found = totals_in(part_of(*state), function, object);
            assert_int_equal(found.calls, planted[function][object].calls);
            assert_int_equal(found.bytes, planted[function][object].bytes);
        }
}

static void an_open_call_counts_but_not_in_a_region_newer_than_the_snapshot(void **state)
{
    enum { OBJECT = 10, NAME = 10 };
    struct thread *thread = *state;
    struct thread_part earlier = part_of(thread);
    region_begin(thread, key_of(NAME), 0);
    outside_call_begins(THIS_OUTSIDE_CALL(&counted_functions[0], OBJECT));
    while (clock_now() == calls_of(thread)->open_since)
        continue;
    assert_int_equal(totals_in(part_of(thread), 0, OBJECT).calls, 1);
    assert_int_equal(totals_in(earlier, 0, OBJECT).calls, 0);
    outside_call_ends(0);
    assert_true(region_end(thread, (struct region_match){.key = key_of(NAME)}));
}

enum { HANDLERS_OBJECT = 20, OWN_OBJECT };

static volatile sig_atomic_t alarms;

static void move_in_handler(int number)
{
    move(1, HANDLERS_OBJECT, 1);
    alarms++;
}

/* New regions keep the thread in the paths that take memory and locks, for the signals to hit. */
static void a_signal_handler_may_call_a_wrapper_at_any_moment(void **state)
{
    enum { REGIONS = 900, FIRST_NAME = 100, ALARMS = 20, ALARM_US = 150 };
    struct thread *thread = *state;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = move_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, ALARM_US}, {0, ALARM_US}}, NULL);
    uint64_t rounds = 0;
    for (; rounds < REGIONS || alarms < ALARMS; rounds++) {
        uint64_t key = key_of(FIRST_NAME + (uint32_t)(rounds % REGIONS));
        region_begin(thread, key, 0);
        move(0, OWN_OBJECT, 1);
        region_end(thread, (struct region_match){.key = key});
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0}}, NULL);
    assert_int_equal(totals_in(part_of(thread), 0, OWN_OBJECT).calls, rounds);
    assert_in_range(totals_in(part_of(thread), 1, HANDLERS_OBJECT).calls, 0, alarms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(hooks_come_in_the_order_of_the_list_and_of_a_threads_life, attach),
        cmocka_unit_test_setup(each_source_has_its_own_state_in_each_region, attach),
        cmocka_unit_test_setup(only_a_flip_of_the_switch_takes_a_reading, attach),
        cmocka_unit_test_setup(changes_of_region_are_told_only_on_a_followed_thread, attach),
        cmocka_unit_test_setup(only_the_outermost_call_of_the_programs_own_is_reported, attach),
        cmocka_unit_test_setup(calls_and_bytes_are_exact_and_leave_pauses_out, attach),
        cmocka_unit_test_setup(an_open_call_counts_but_not_in_a_region_newer_than_the_snapshot,
                               attach),
        cmocka_unit_test_setup(a_signal_handler_may_call_a_wrapper_at_any_moment, attach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
