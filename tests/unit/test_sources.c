/* The runtime's core, with sources of the test's own and no assembly. That it links at all shows
 * that the core names no source. `tally_source` is also the smallest example of one. */
#include <pthread.h>
#include <stdio.h>

#include "src/runtime/base/names.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/thread_part.h"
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

/* ---- In place of the assembly */

extern struct source locks_source;

static bool start(void)
{
    static struct source *const list[] = {&tally_source, &absent_source, &locks_source,
                                          &echo_source};
    settings.collect = COLLECT_THREADING;
    thread_prepare_attaching();
    clock_start();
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

static void only_the_outermost_block_of_the_programs_own_is_a_wait(void **state)
{
    struct thread *thread = *state;
    const struct block idle = {0};
    activity_block_begins(&idle);
    activity_block_begins(&idle);
    activity_block_ends();
    assert_string_equal(heard, "waits");
    activity_block_ends();
    assert_string_equal(heard, "waits works");
    thread->wait_label = "in a runtime";
    activity_block_begins(&idle);
    activity_block_ends();
    thread->wait_label = NULL;
    assert_string_equal(heard, "waits works");
}

/* Returns how long it took on the collected clock. */
static uint64_t spin(void)
{
    enum { SPIN_NS = 20000 };
    uint64_t start_ticks = clock_now();
    while (clock_to_ns(clock_now() - start_ticks) < SPIN_NS)
        continue;
    return clock_now() - start_ticks;
}

static __attribute__((noinline)) uint64_t wait_for(struct blocking_function *function,
                                                   const void *object)
{
    return WHILE_BLOCKED(function, object, spin());
}

static const struct lock_row *row_of(const struct record *record, const char *function,
                                     uintptr_t object)
{
    FOR_ROWS (row, record->locks)
        if (strcmp(row->function, function) == 0 && row->object_offset == object)
            return row;
    fail_msg("no row for %s", function);
    return NULL;
}

/* Both functions are called from one place, so only their ids tell their sites apart. */
static void blocks_become_rows_by_function_and_object(void **state)
{
    static struct blocking_function functions[] = {BLOCKING_FUNCTION("take", false),
                                                   BLOCKING_FUNCTION("await", false)};
    static struct snapshot snapshot;
    struct thread *thread = *state;
    char objects[2];
    uint64_t calls[2][2] = {{0}}, least_ticks[2][2] = {{0}};
    for (int i = 0; i < 60; i++) {
        size_t function = random_below(2), object = random_below(2);
        least_ticks[function][object] += wait_for(&functions[function], &objects[object]);
        calls[function][object]++;
    }

    TELL_SOURCES(
        add_thread_rows,
        &(struct thread_part){.snapshot = &snapshot, .thread = thread, .regions = thread->regions});
    assert_true(snapshot_publish(&snapshot));
    assert_int_equal(snapshot.record.locks.count, 4);
    for (size_t function = 0; function < 2; function++)
        for (size_t object = 0; object < 2; object++) {
            const struct lock_row *row = row_of(&snapshot.record, functions[function].function.name,
                                                (uintptr_t)&objects[object]);
            assert_int_equal(row->calls, calls[function][object]);
            assert_true(row->wait_ns >= clock_to_ns(least_ticks[function][object]));
        }

    /* A region that is newer than a snapshot's has no row there, so nothing may refer to it. */
    struct thread_part earlier = {
        .snapshot = &snapshot, .thread = thread, .regions = thread->regions};
    region_begin(thread, key_of(NAMES_MAX - 1), 0);
    wait_for(&functions[0], NULL);
    snapshot_clear(&snapshot);
    TELL_SOURCES(add_thread_rows, &earlier);
    assert_int_equal(snapshot_row_count(&snapshot, SECTION_LOCKS), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(hooks_come_in_the_order_of_the_list_and_of_a_threads_life, attach),
        cmocka_unit_test_setup(each_source_has_its_own_state_in_each_region, attach),
        cmocka_unit_test_setup(only_a_flip_of_the_switch_takes_a_reading, attach),
        cmocka_unit_test_setup(changes_of_region_are_told_only_on_a_followed_thread, attach),
        cmocka_unit_test_setup(only_the_outermost_block_of_the_programs_own_is_a_wait, attach),
        cmocka_unit_test_setup(blocks_become_rows_by_function_and_object, attach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
