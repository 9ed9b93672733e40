#include "src/runtime/output/place.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/format/run_folder.h"
#include "src/runtime/base/sharing.h"
#include "src/runtime/process.h"

/* A script's small steps leave no file. */
#define NOTABLE_CPU_NS (5 * NS_PER_SECOND / 1000)

static struct lock lock;
static struct run_slot slot;
static struct job job;
static char own_path[PATH_MAX];
static enum { UNDECIDED, RANKS_FILE, FURTHER_FILE, NOWHERE } place;

static void describe_run(struct process_row *facts)
{
    facts->run_id = slot.run_id;
    facts->run_started_ns = slot.started_ns;
    facts->run_name = file_name_of(slot.folder);
    facts->job_id = job.batch_id;
    facts->rank = slot.rank;
    facts->ranks_expected = slot.size;
}

bool place_start(struct process_row *facts)
{
    if (!run_slot_import(&slot))
        return false;
    job_identify(&job);
    describe_run(facts);
    return true;
}

bool place_has_launcher(void)
{
    return *job.key;
}

void place_say(const char *text)
{
    char run[32];
    snprintf(run, sizeof run, "%" PRIx64, slot.run_id);
    message_print_once(slot.folder, run, text);
}

/* Ranks may fail for different reasons; the first one speaks for all. */
void place_report_failure(void)
{
    static bool reported;
    static char text[MESSAGE_MAX];
    if (__atomic_exchange_n(&reported, true, __ATOMIC_RELAXED))
        return;
    snprintf(text, sizeof text, "cannot write the profile in %.800s: %s; the program goes on",
             slot.folder, strerror(errno));
    if (!*job.key || message_claim(NULL, slot.run_id))
        message_print("hpcprof", text);
}

static bool start_own_run(void)
{
    if (!run_slot_reserve(&slot, settings.result_dir, settings.name, &job))
        return false;
    if (slot.created)
        run_slot_announce(slot.folder);
    return run_slot_take(&slot, own_path);
}

void place_become_rank(struct process_row *facts)
{
    lock_take(&lock);
    const char *launch_key = getenv(ENV_JOB_KEY);
    bool same_launch = launch_key && strcmp(launch_key, job.key) == 0;
    if (place == FURTHER_FILE)
        unlink(own_path);
    if (place == RANKS_FILE || (same_launch && run_slot_take(&slot, own_path))) {
        place = RANKS_FILE;
    } else {
        place = start_own_run() ? RANKS_FILE : NOWHERE;
        if (place == NOWHERE)
            place_report_failure();
        describe_run(facts);
    }
    lock_release(&lock);
}

/* Once an MPI process has taken the rank's file, its children and its script have nothing to add.
 */
static void decide(void)
{
    uint64_t flags = process_flags();
    bool is_notable = flags & (PROCESS_USED_MARKERS | PROCESS_MPI_UNMEASURED) ||
                      read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) >= NOTABLE_CPU_NS;
    if (flags & PROCESS_LAUNCHED && run_slot_take(&slot, own_path))
        place = RANKS_FILE;
    else if (flags & PROCESS_LAUNCHED && !run_slot_is_taken(&slot))
        place_report_failure();
    else if (is_notable && !run_slot_is_taken(&slot) && run_slot_add_process(&slot, own_path))
        place = FURTHER_FILE;
}

bool place_of_record(char path[PATH_MAX])
{
    if (!lock_take_within(&lock, NS_PER_SECOND))
        return false;
    if (place == UNDECIDED)
        decide();
    bool writes =
        (place == RANKS_FILE || place == FURTHER_FILE) && path_format(path, "%s", own_path);
    lock_release(&lock);
    return writes;
}

bool place_of_trace(uint64_t file_number, char path[PATH_MAX])
{
    char record[PATH_MAX];
    return place_of_record(record) &&
           path_format(path, "%.*s.%" PRIu64 RUN_TRACE_SUFFIX,
                       (int)(strlen(record) - strlen(RUN_FILE_SUFFIX)), record, file_number);
}

bool place_in_run(const char *name, char path[PATH_MAX])
{
    lock_take(&lock);
    bool fits = path_format(path, "%s/%s", slot.folder, name);
    lock_release(&lock);
    return fits;
}
