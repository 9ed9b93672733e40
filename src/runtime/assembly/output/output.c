#include "src/runtime/assembly/output/output.h"

#include <errno.h>

#include "src/common/files.h"
#include "src/format/writer.h"
#include "src/runtime/assembly/output/ring.h"
#include "src/runtime/assembly/output/shrink.h"
#include "src/runtime/assembly/output/slices.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/storage/allowance.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/core/thread.h"
#include "src/runtime/sources/sampler/books.h"
#include "src/runtime/sources/trace/trace.h"

/* Kept between writes: unmapping memory would interrupt all of the program's threads. */
static struct lock lock;
static struct snapshot snapshot;
static struct writer writer;
static struct buffer file;

static uint64_t record_size, history_due;
static uint64_t added_bytes; /* to the file that children share */

/* Another thread may have been moving these buffers, so they are left where they are. */
void output_forget_in_child(void)
{
    snapshot = (struct snapshot){0};
    writer = (struct writer){0};
    file = (struct buffer){0};
    record_size = history_due = added_bytes = 0;
    place_forget_in_child();
    allowance_forget_in_child();
    slices_forget_in_child();
    ring_forget_in_child();
    trace_stop_in_child();
}

/* While a record is being replaced, it is on disk twice. A trace claims its bytes as it grows, but
 * a ring buffer divides them beforehand. */
uint64_t output_trace_allowance(void)
{
    enum { USUAL_RECORD_BYTES = 64 * 1024, ROOM_TO_GROW = 1 << 20, CHILDS_SHARE_OF_RING = 16 };
    uint64_t rank_bytes = allowance_of_rank();
    bool is_main = place_is_main();
    uint64_t usual = LARGER(USUAL_RECORD_BYTES, is_main ? rank_bytes / 50 : 0);
    uint64_t reserve = 2 * LARGER(SMALLER(rank_bytes / 5, usual), PEEK(record_size) * 5 / 4);
    uint64_t wanted = settings.ring_buffer_s <= 0 ? reserve + trace_size() + ROOM_TO_GROW
                      : is_main                   ? rank_bytes
                                                  : rank_bytes / CHILDS_SHARE_OF_RING;
    return difference(allowance_claim(wanted, FOR_TRACE), reserve);
}

static bool encode_within_limit(enum destination destination)
{
    uint64_t copies = destination == REPLACE_FILE ? 2 : 1, others = trace_size() + added_bytes;
    for (unsigned step = 0;; step++) {
        buffer_clear(&file);
        writer_add_header(&file, destination == ADD_TO_FILE ? FILE_OF_CHILDREN : FILE_OF_PROCESS);
        writer_add_record(&writer, &file, &snapshot.record);
        uint64_t needed = others + copies * file.size;
        if (file.failed || (allowance_possible(needed, FOR_RECORD) == needed &&
                            allowance_claim(needed, FOR_RECORD) >= needed))
            return !file.failed;
        errno = EDQUOT;
        if (!shrink(&snapshot, step))
            return false;
    }
}

static bool take_record(void)
{
    errno = ENOMEM;
    if (!snapshot_take(&snapshot, SNAPSHOT_ALL))
        return false;
    books_close(&snapshot);
    slices_add_rows(&snapshot, ring_window_start());
    ring_subtract(&snapshot);
    struct process_row *process = snapshot.record.process.rows;
    trace_describe(process);
    if (process->children_cpu_ns && allowance_was_refused())
        process->flags |= PROCESS_CHILDREN_REFUSED;
    return true;
}

static bool store(enum destination destination, const char *path)
{
    uint64_t end;
    if (destination == REPLACE_FILE)
        return file_replace(path, file.data, file.size);
    added_bytes += file.size;
    return file_add(path, file.data, file.size, &end);
}

static void write_record(void *unused)
{
    char path[PATH_MAX];
    trace_flush_all();
    enum destination destination = place_of_record(process_ending(), path);
    if (destination == WRITE_NOTHING)
        return;
    bool is_taken = take_record();
    if (is_taken && encode_within_limit(destination) && store(destination, path))
        POKE(record_size, file.size);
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
        counters_read(thread_current);
    if (!lock_take_within(&lock, 10 * NS_PER_SECOND))
        return;
    if (descriptors_have_room())
        write_record(NULL);
    else
        thread_run_as_outsider(write_as_outsider, NULL);
    lock_release(&lock);
    place_report_held_failure();
}

void output_write(void)
{
    aside_run(write_aside, NULL);
}

static void move_history_on(void *unused)
{
    enum { RETRY_NS = 1000000 };
    uint64_t now = launch_time_now();
    if (!lock_try(&lock)) {
        POKE(history_due, now + RETRY_NS);
        return;
    }
    bool moves_ring = ring_due() <= launch_time_now(), cuts = now >= slices_due();
    if ((moves_ring || cuts) &&
        snapshot_take(&snapshot, moves_ring ? SNAPSHOT_ALL : SNAPSHOT_TIMES)) {
        slices_cut(&snapshot);
        if (moves_ring) {
            ring_keep(&snapshot);
            trace_rotate();
        }
    }
    uint64_t ring = ring_due();
    POKE(history_due, LARGER(SMALLER(ring, slices_due()), now + RETRY_NS));
    lock_release(&lock);
}

uint64_t output_keep_history(void)
{
    if (launch_time_now() >= PEEK(history_due))
        aside_run(move_history_on, NULL);
    return PEEK(history_due);
}

static void restart_history(void *is_first)
{
    lock_take(&lock);
    bool has_past = !*(bool *)is_first && snapshot_take(&snapshot, SNAPSHOT_TIMES);
    slices_restart(has_past ? &snapshot : NULL);
    ring_restart();
    POKE(history_due, SMALLER(slices_due(), ring_due()));
    lock_release(&lock);
}

void output_restart_history(bool is_first)
{
    aside_run(restart_history, &is_first);
}
