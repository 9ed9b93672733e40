#include "src/runtime/output/output.h"

#include <errno.h>
#include <pthread.h>

#include "src/common/files.h"
#include "src/format/writer.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/output/place.h"
#include "src/runtime/output/ring.h"
#include "src/runtime/output/shrink.h"
#include "src/runtime/output/slices.h"
#include "src/runtime/output/trace.h"
#include "src/runtime/process.h"

/* Kept between writes: unmapping memory would interrupt all of the program's threads. */
static struct lock lock;
static struct snapshot snapshot;
static struct writer writer;
static struct buffer file;

static uint64_t record_size, history_due;

static uint64_t budget(void)
{
    const double megabyte = 1e6, usual_mb = 500;
    double ranks = (double)process_ranks();
    double total_mb =
        settings.data_limit_mb >= 0 ? settings.data_limit_mb : LARGER(usual_mb, ranks);
    return total_mb > 0 ? (uint64_t)(total_mb * megabyte / ranks) : UINT64_MAX / 4;
}

/* While a record is being replaced, it is on disk twice. */
uint64_t output_trace_allowance(void)
{
    enum { USUAL_RECORD_BYTES = 64 * 1024 };
    uint64_t reserve = LARGER(SMALLER(budget() / 4, LARGER(USUAL_RECORD_BYTES, budget() / 50)),
                              PEEK(record_size) * 5 / 4);
    return difference(budget(), 2 * reserve);
}

static bool encode_within(uint64_t limit)
{
    for (unsigned step = 0;; step++) {
        buffer_clear(&file);
        writer_add_header(&file, FILE_OF_PROCESS);
        writer_add_record(&writer, &file, &snapshot.record);
        if (file.failed || file.size <= limit)
            return !file.failed;
        errno = EDQUOT;
        if (!shrink(&snapshot, step))
            return false;
    }
}

static void write_record(const char *path)
{
    trace_flush_all();
    errno = ENOMEM;
    bool is_ready = snapshot_take(&snapshot, SNAPSHOT_ALL);
    if (is_ready) {
        slices_add_rows(&snapshot, ring_window_start());
        ring_subtract(&snapshot);
        trace_describe(snapshot.record.process.rows);
        is_ready = encode_within(difference(budget(), trace_size()) / 2);
    }
    if (is_ready && file_replace(path, file.data, file.size))
        POKE(record_size, file.size);
    else
        place_report_failure();
}

void output_write(void)
{
    int saved_errno = errno, cancellation;
    char path[PATH_MAX];
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    if (lock_take_within(&lock, 10 * NS_PER_SECOND)) {
        if (place_of_record(path))
            write_record(path);
        lock_release(&lock);
    }
    pthread_setcancelstate(cancellation, NULL);
    errno = saved_errno;
}

uint64_t output_keep_history(void)
{
    enum { RETRY_NS = 1000000 };
    uint64_t now = launch_time_now();
    if (now < PEEK(history_due))
        return PEEK(history_due);
    if (!lock_try(&lock))
        return now + RETRY_NS;
    bool moves_ring = ring_due() <= launch_time_now(), cuts = now >= slices_due();
    if ((moves_ring || cuts) &&
        snapshot_take(&snapshot, moves_ring ? SNAPSHOT_ALL : SNAPSHOT_TIMES)) {
        slices_cut(&snapshot);
        if (moves_ring) {
            ring_keep(&snapshot);
            trace_rotate();
        }
    }
    uint64_t ring = ring_due(), due = LARGER(SMALLER(ring, slices_due()), now + RETRY_NS);
    POKE(history_due, due);
    lock_release(&lock);
    return due;
}

void output_restart_history(void)
{
    lock_take(&lock);
    if (snapshot_take(&snapshot, SNAPSHOT_TIMES))
        slices_restart(&snapshot);
    ring_restart();
    POKE(history_due, 0);
    lock_release(&lock);
}
