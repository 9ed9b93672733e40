#include "src/runtime/core/storage/place.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/format/run_folder.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/base/sharing.h"
#include "src/runtime/core/process.h"

static struct {
    struct lock lock;
    enum { UNDECIDED, RANKS_FILE, OWN_FILE, NOWHERE } kind;
    struct job job;
    struct run_slot slot;
    char path[PATH_MAX]; /* of its record, once that is decided */
} place;

/* The one message about a write that has failed. */
static struct {
    bool has_happened;
    bool is_held; /* it could not be printed yet */
    char text[MESSAGE_MAX];
} failure;

static void describe_run(void)
{
    struct process_row *facts = &process_facts;
    facts->run_id = place.slot.run_id;
    facts->run_started_ns = place.slot.started_ns;
    facts->run_name = file_name_of(place.slot.folder);
    facts->job_id = place.job.batch_id;
    facts->rank = place.slot.rank;
    facts->ranks_expected = place.slot.size;
}

bool place_start(void)
{
    if (!run_slot_import(&place.slot))
        return false;
    job_identify(&place.job);
    describe_run();
    return true;
}

void place_forget_in_child(void)
{
    place.kind = place.kind == NOWHERE ? NOWHERE : UNDECIDED;
    failure.is_held = false;
}

bool place_is_ranks_file(void)
{
    return PEEK(place.kind) == RANKS_FILE;
}

bool place_is_main(void)
{
    return place_is_ranks_file() || process_flags() & PROCESS_LAUNCHED;
}

void place_describe_slot(char *text, size_t size)
{
    run_slot_describe(&place.slot, text, size);
}

bool place_has_launcher(void)
{
    return *place.job.key;
}

void place_say(const char *text)
{
    char run[32];
    snprintf(run, sizeof run, "%" PRIx64, place.slot.run_id);
    message_print_once(place.slot.folder, run, text);
}

static bool print_failure(void)
{
    int stream = descriptors_are_private() ? descriptors_borrow_standard_error() : STDERR_FILENO;
    if (stream < 0)
        return false;
    /* Ranks may fail for different reasons; the first one speaks for all. */
    if ((!*place.job.key && process_flags() & PROCESS_LAUNCHED) ||
        message_claim(NULL, place.slot.run_id))
        message_print_to(stream, "hpcprof", failure.text);
    if (descriptors_are_private())
        file_close(stream);
    return true;
}

/* A small child's standard error is often part of its parent's input. */
void place_report_failure(void)
{
    if ((process_is_minor() && !(process_flags() & PROCESS_LAUNCHED)) ||
        __atomic_exchange_n(&failure.has_happened, true, __ATOMIC_RELAXED))
        return;
    snprintf(failure.text, sizeof failure.text,
             "cannot write the profile in %.800s: %s; the program goes on", place.slot.folder,
             strerror(errno));
    PUBLISH(failure.is_held, !print_failure());
}

void place_report_held_failure(void)
{
    if (ACQUIRE(failure.is_held) && print_failure())
        POKE(failure.is_held, false);
}

/* The checkpoints so far move with the process. */
static bool take_ranks_file(void)
{
    char taken[PATH_MAX];
    if (!run_slot_take(&place.slot, taken))
        return false;
    if (place.kind == OWN_FILE)
        rename(place.path, taken);
    POKE(place.kind, RANKS_FILE);
    return path_format(place.path, "%s", taken);
}

static bool start_own_run(void)
{
    if (!run_slot_reserve(&place.slot, settings.result_dir, settings.name, &place.job))
        return false;
    if (place.slot.created)
        run_slot_announce(place.slot.folder);
    return run_slot_take(&place.slot, place.path);
}

void place_become_rank(void)
{
    lock_take(&place.lock);
    const char *launch_key = getenv(ENV_JOB_KEY);
    bool same_launch = launch_key && strcmp(launch_key, place.job.key) == 0;
    if (place.kind != RANKS_FILE && !(same_launch && take_ranks_file())) {
        if (place.kind == OWN_FILE)
            unlink(place.path);
        POKE(place.kind, start_own_run() ? RANKS_FILE : NOWHERE);
        if (place.kind == NOWHERE)
            place_report_failure();
        describe_run();
    }
    lock_release(&place.lock);
}

static void withdraw_own_file(void)
{
    if (place.kind == OWN_FILE)
        unlink(place.path);
    POKE(place.kind, UNDECIDED);
}

static enum destination decide(enum process_end ending, char path[PATH_MAX])
{
    if (place.kind == RANKS_FILE)
        return REPLACE_FILE;
    if (place.kind == NOWHERE)
        return WRITE_NOTHING;
    bool is_last = ending != ENDED_NOT_YET;
    /* After an exec, the next program is the launched one. */
    bool stays_launched = process_flags() & PROCESS_LAUNCHED && ending != ENDED_EXEC;
    if (stays_launched && is_last && take_ranks_file())
        return REPLACE_FILE;
    if (!stays_launched && !process_is_notable()) {
        withdraw_own_file();
        return WRITE_NOTHING;
    }
    /* A spawned rank may be on another host, and hosts cannot add to one file safely. */
    if (place.kind == UNDECIDED && is_last && !(process_flags() & PROCESS_SPAWNED))
        return run_slot_path(&place.slot, RUN_CHILDREN_SUFFIX, path) ? ADD_TO_FILE : WRITE_NOTHING;
    if (place.kind == UNDECIDED && run_slot_add_process(&place.slot, place.path))
        POKE(place.kind, OWN_FILE);
    return place.kind == OWN_FILE ? REPLACE_FILE : WRITE_NOTHING;
}

/* A child that was forked past the C library has our tables, but no right to our files. */
static bool take_lock(void)
{
    return owner_is_caller() && lock_take_within(&place.lock, NS_PER_SECOND);
}

enum destination place_of_record(enum process_end ending, char path[PATH_MAX])
{
    if (!take_lock())
        return WRITE_NOTHING;
    enum destination destination = decide(ending, path);
    if (destination == REPLACE_FILE)
        path_format(path, "%s", place.path);
    lock_release(&place.lock);
    return destination;
}

bool place_of_stream(const char *suffix, uint64_t file_number, char path[PATH_MAX])
{
    char record[PATH_MAX];
    if (place_of_record(ENDED_NOT_YET, record) != REPLACE_FILE)
        return false;
    int stem_length = (int)(strlen(record) - strlen(RUN_FILE_SUFFIX));
    return path_format(path, "%.*s.%" PRIu64 "%s", stem_length, record, file_number, suffix);
}

bool place_beside_rank(const char *suffix, char path[PATH_MAX])
{
    if (!take_lock())
        return false;
    bool fits = run_slot_path(&place.slot, suffix, path);
    lock_release(&place.lock);
    return fits;
}

bool place_in_run(const char *name, char path[PATH_MAX])
{
    lock_take(&place.lock);
    bool fits = path_format(path, "%s/%s", place.slot.folder, name);
    lock_release(&place.lock);
    return fits;
}
