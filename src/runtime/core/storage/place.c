#include "src/runtime/core/storage/place.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/format/run_folder.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/sharing.h"
#include "src/runtime/core/process.h"

static struct lock lock;
static struct run_slot slot;
static struct job job;
static char own_path[PATH_MAX];
static enum { UNDECIDED, RANKS_FILE, OWN_FILE, NOWHERE } place;

static char failure[MESSAGE_MAX];
static bool has_failed, failure_is_held;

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

void place_forget_in_child(void)
{
    place = place == NOWHERE ? NOWHERE : UNDECIDED;
    failure_is_held = false;
}

bool place_is_ranks_file(void)
{
    return PEEK(place) == RANKS_FILE;
}

bool place_is_main(void)
{
    return place_is_ranks_file() || process_flags() & PROCESS_LAUNCHED;
}

void place_describe_slot(char *text, size_t size)
{
    run_slot_describe(&slot, text, size);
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

static bool print_failure(void)
{
    int stream = descriptors_are_private() ? descriptors_borrow_standard_error() : STDERR_FILENO;
    if (stream < 0)
        return false;
    /* Ranks may fail for different reasons; the first one speaks for all. */
    if ((!*job.key && process_flags() & PROCESS_LAUNCHED) || message_claim(NULL, slot.run_id))
        message_print_to(stream, "hpcprof", failure);
    if (descriptors_are_private())
        file_close(stream);
    return true;
}

/* A small child's standard error is often part of its parent's input. */
void place_report_failure(void)
{
    if ((process_is_minor() && !(process_flags() & PROCESS_LAUNCHED)) ||
        __atomic_exchange_n(&has_failed, true, __ATOMIC_RELAXED))
        return;
    snprintf(failure, sizeof failure, "cannot write the profile in %.800s: %s; the program goes on",
             slot.folder, strerror(errno));
    PUBLISH(failure_is_held, !print_failure());
}

void place_report_held_failure(void)
{
    if (ACQUIRE(failure_is_held) && print_failure())
        POKE(failure_is_held, false);
}

/* The checkpoints so far move with the process. */
static bool take_ranks_file(void)
{
    char taken[PATH_MAX];
    if (!run_slot_take(&slot, taken))
        return false;
    if (place == OWN_FILE)
        rename(own_path, taken);
    POKE(place, RANKS_FILE);
    return path_format(own_path, "%s", taken);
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
    if (place != RANKS_FILE && !(same_launch && take_ranks_file())) {
        if (place == OWN_FILE)
            unlink(own_path);
        POKE(place, start_own_run() ? RANKS_FILE : NOWHERE);
        if (place == NOWHERE)
            place_report_failure();
        describe_run(facts);
    }
    lock_release(&lock);
}

static enum destination decide(enum process_end ending, char path[PATH_MAX])
{
    bool is_launched = process_flags() & PROCESS_LAUNCHED, is_last = ending != ENDED_NOT_YET;
    bool is_notable = (is_launched && ending != ENDED_EXEC) || process_is_notable();
    if (place == RANKS_FILE || place == NOWHERE)
        return place == NOWHERE ? WRITE_NOTHING : REPLACE_FILE;
    if (is_launched && is_last && ending != ENDED_EXEC && take_ranks_file())
        return REPLACE_FILE;
    if (!is_notable) {
        if (place == OWN_FILE)
            unlink(own_path);
        POKE(place, UNDECIDED);
        return WRITE_NOTHING;
    }
    /* A spawned rank may be on another host, and hosts cannot add to one file safely. */
    if (place == UNDECIDED && is_last && !(process_flags() & PROCESS_SPAWNED))
        return run_slot_path(&slot, RUN_CHILDREN_SUFFIX, path) ? ADD_TO_FILE : WRITE_NOTHING;
    if (place == UNDECIDED && run_slot_add_process(&slot, own_path))
        POKE(place, OWN_FILE);
    return place == OWN_FILE ? REPLACE_FILE : WRITE_NOTHING;
}

/* A child that was forked past the C library has our tables, but no right to our files. */
static bool take_lock(void)
{
    return process_is_caller() && lock_take_within(&lock, NS_PER_SECOND);
}

enum destination place_of_record(enum process_end ending, char path[PATH_MAX])
{
    if (!take_lock())
        return WRITE_NOTHING;
    enum destination destination = decide(ending, path);
    if (destination == REPLACE_FILE)
        path_format(path, "%s", own_path);
    lock_release(&lock);
    return destination;
}

bool place_of_trace(uint64_t file_number, char path[PATH_MAX])
{
    char record[PATH_MAX];
    return place_of_record(ENDED_NOT_YET, record) == REPLACE_FILE &&
           path_format(path, "%.*s.%" PRIu64 RUN_TRACE_SUFFIX,
                       (int)(strlen(record) - strlen(RUN_FILE_SUFFIX)), record, file_number);
}

bool place_beside_rank(const char *suffix, char path[PATH_MAX])
{
    if (!take_lock())
        return false;
    bool fits = run_slot_path(&slot, suffix, path);
    lock_release(&lock);
    return fits;
}

bool place_in_run(const char *name, char path[PATH_MAX])
{
    lock_take(&lock);
    bool fits = path_format(path, "%s/%s", slot.folder, name);
    lock_release(&lock);
    return fits;
}
