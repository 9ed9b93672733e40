#include "src/runtime/output/output.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "src/common/text.h"
#include "src/format/run_folder.h"
#include "src/format/writer.h"
#include "src/runtime/base/sharing.h"
#include "src/runtime/output/snapshot.h"
#include "src/runtime/process.h"

/* A script's small steps leave no file. */
#define NOTABLE_CPU_NS (5 * NS_PER_SECOND / 1000)

static struct lock lock;
static struct run_slot slot;
static struct job job;
static char path[PATH_MAX];
static bool has_place = true;

static void describe_run(struct process_row *facts)
{
    facts->run_id = slot.run_id;
    facts->run_started_ns = slot.started_ns;
    facts->run_name = file_name_of(slot.folder);
    facts->job_id = job.batch_id;
    facts->rank = slot.rank;
    facts->ranks_expected = slot.size;
}

bool output_start(struct process_row *facts)
{
    if (!run_slot_import(&slot))
        return false;
    job_identify(&job);
    describe_run(facts);
    return true;
}

bool output_has_launcher(void)
{
    return *job.key;
}

void output_say(const char *text)
{
    char run[32];
    snprintf(run, sizeof run, "%" PRIx64, slot.run_id);
    message_print_once(slot.folder, run, text);
}

static void report_failure(const char *folder)
{
    static bool reported;
    static char text[MESSAGE_MAX];
    if (reported)
        return;
    reported = true;
    snprintf(text, sizeof text, "cannot write the profile in %.800s: %s", folder, strerror(errno));
    message_print_once(NULL, *job.key ? slot.folder : "", text);
}

static bool start_own_run(void)
{
    if (!run_slot_reserve(&slot, settings.result_dir, settings.name, &job))
        return false;
    if (slot.created)
        run_slot_announce(slot.folder);
    return run_slot_take(&slot, path);
}

void output_become_rank(struct process_row *facts)
{
    lock_take(&lock);
    const char *launch_key = getenv(ENV_JOB_KEY);
    bool same_launch = launch_key && strcmp(launch_key, job.key) == 0;
    if (!*path && !(same_launch && run_slot_take(&slot, path))) {
        has_place = start_own_run();
        if (!has_place)
            report_failure(settings.result_dir);
        describe_run(facts);
    }
    lock_release(&lock);
}

/* Once an MPI process has taken the rank's file, its children and its script have nothing to add.
 */
static bool choose_path(const struct process_row *process)
{
    if (process->flags & PROCESS_LAUNCHED) {
        if (run_slot_take(&slot, path))
            return true;
        if (!run_slot_is_taken(&slot))
            report_failure(slot.folder);
        return false;
    }
    bool notable = process->flags & (PROCESS_USED_MARKERS | PROCESS_MPI_UNMEASURED) ||
                   process->cpu_ns >= NOTABLE_CPU_NS;
    return notable && !run_slot_is_taken(&slot) && run_slot_add_process(&slot, path);
}

static void write_record(void)
{
    struct process_row process;
    process_describe(&process);
    if (!*path && !choose_path(&process)) {
        *path = '\0';
        return;
    }
    struct snapshot snapshot;
    struct buffer file = {0};
    file.failed = !snapshot_take(&snapshot);
    writer_add_header(&file, FILE_OF_PROCESS);
    writer_add_record(&file, &snapshot.record);
    errno = ENOMEM;
    if (file.failed || !file_replace(path, file.data, file.size))
        report_failure(slot.folder);
    buffer_free(&file);
    snapshot_free(&snapshot);
}

void output_write(void)
{
    int saved_errno = errno, cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    if (lock_take_within(&lock, 10 * NS_PER_SECOND)) {
        if (has_place)
            write_record();
        lock_release(&lock);
    }
    pthread_setcancelstate(cancellation, NULL);
    errno = saved_errno;
}
