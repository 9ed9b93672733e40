#include "src/runtime/assembly/output/output.h"

#include <errno.h>

#include "src/common/files.h"
#include "src/format/shrink.h"
#include "src/format/writer.h"
#include "src/runtime/assembly/output/capture.h"
#include "src/runtime/assembly/output/ring.h"
#include "src/runtime/assembly/output/slices.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/reading.h"
#include "src/runtime/core/storage/allowance.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/core/thread.h"

/* The lock also serialises the time slices and the ring buffer. The memory is kept between writes:
 * unmapping it would interrupt all of the program's threads. */
static struct {
    struct lock lock;
    uint64_t history_due;
    uint64_t added_bytes; /* to the file that children share */
    struct buffer file;
    struct writer writer;
    struct folding_memory folding;
    struct snapshot snapshot;
} output;

/* Another thread may have been moving the buffers, so they are left where they are. */
void output_forget_in_child(void)
{
    memset(&output, 0, sizeof output);
    place_forget_in_child();
    allowance_forget_in_child();
    slices_forget_in_child();
    ring_forget_in_child();
}

static bool take_record(void)
{
    struct snapshot *snapshot = &output.snapshot;
    errno = ENOMEM;
    if (!capture(snapshot, CAPTURE_ALL))
        return false;
    TELL_SOURCES(finish_record, &snapshot->record);
    slices_add_rows(snapshot, ring_window_start());
    ring_subtract(snapshot);
    struct process_row *process = snapshot->record.process.rows;
    if (process->children_cpu_ns && allowance_was_refused())
        process->flags |= PROCESS_CHILDREN_REFUSED;
    return true;
}

static void encode(enum destination destination)
{
    buffer_clear(&output.file);
    writer_add_header(&output.file,
                      destination == ADD_TO_FILE ? FILE_OF_CHILDREN : FILE_OF_PROCESS);
    writer_add_record(&output.writer, &output.file, &output.snapshot.record);
}

/* While a record is being replaced, it is on disk twice. */
static bool encode_within_limit(enum destination destination)
{
    uint64_t copies = destination == REPLACE_FILE ? 2 : 1;
    for (unsigned step = 0;; step++) {
        encode(destination);
        if (output.file.failed)
            return false;
        if (allowance_claim_record(output.added_bytes + copies * output.file.size))
            return true;
        errno = EDQUOT;
        if (!record_shrink(&output.snapshot.record, step, &output.folding))
            return false;
    }
}

static bool store(enum destination destination, const char *path)
{
    uint64_t end;
    if (destination == REPLACE_FILE)
        return file_replace(path, output.file.data, output.file.size);
    output.added_bytes += output.file.size;
    return file_add(path, output.file.data, output.file.size, &end);
}

static void write_record(void *unused)
{
    char path[PATH_MAX];
    TELL_SOURCES(flush);
    enum destination destination = place_of_record(process_ending(), path);
    if (destination == WRITE_NOTHING)
        return;
    bool is_taken = take_record();
    if (is_taken && encode_within_limit(destination) && store(destination, path))
        allowance_note_record(output.file.size);
    else if (is_taken && errno == EDQUOT && !place_is_main())
        allowance_note_refusal();
    else
        place_report_failure();
}

static void write_as_outsider(void *unused)
{
    descriptors_run_apart(write_record, NULL);
}

static void write_aside(void *unused)
{
    if (thread_if_attached())
        reading_take(thread_current);
    if (!lock_take_within(&output.lock, WRITING_PATIENCE_NS))
        return;
    if (descriptors_have_room())
        write_record(NULL);
    else
        thread_run_as_outsider(write_as_outsider, NULL);
    lock_release(&output.lock);
    place_report_held_failure();
}

void output_write(void)
{
    aside_run(write_aside, NULL);
}

static uint64_t next_history_step(void)
{
    uint64_t ring = ring_due(), slice = slices_due();
    return SMALLER(ring, slice);
}

/* A step of the ring buffer always ends a time slice too. */
static void move_history_on(void *unused)
{
    enum { RETRY_NS = 1000000 };
    uint64_t now = launch_time_now();
    if (!lock_try(&output.lock)) {
        POKE(output.history_due, now + RETRY_NS);
        return;
    }
    bool moves_ring = ring_due() <= launch_time_now(), cuts = now >= slices_due();
    if ((moves_ring || cuts) &&
        capture(&output.snapshot, moves_ring ? CAPTURE_ALL : CAPTURE_TIMES)) {
        slices_cut(&output.snapshot);
        if (moves_ring) {
            ring_keep(&output.snapshot);
            TELL_SOURCES(ring_stepped);
        }
    }
    uint64_t next = next_history_step();
    POKE(output.history_due, LARGER(next, now + RETRY_NS));
    lock_release(&output.lock);
}

uint64_t output_keep_history(void)
{
    if (launch_time_now() >= PEEK(output.history_due))
        aside_run(move_history_on, NULL);
    return PEEK(output.history_due);
}

static void restart_history(void *is_first)
{
    lock_take(&output.lock);
    bool has_past = !*(bool *)is_first && capture(&output.snapshot, CAPTURE_TIMES);
    slices_restart(has_past ? &output.snapshot : NULL);
    ring_restart();
    POKE(output.history_due, next_history_step());
    lock_release(&output.lock);
}

void output_restart_history(bool is_first)
{
    aside_run(restart_history, &is_first);
}
