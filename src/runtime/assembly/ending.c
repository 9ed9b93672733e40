#include "src/runtime/assembly/ending.h"

#include "src/runtime/assembly/keeper.h"
#include "src/runtime/assembly/mpi_span.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/modules.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/core/thread.h"

/* A launched program that never called our MPI_Init, yet holds MPI's and a launcher's names. */
static bool has_mpi_linked_in(void)
{
    if (mpi_span_has_joined() || process_is_minor() || process_flags() & PROCESS_MPI_UNMEASURED)
        return false;
    return place_has_launcher() && module_executable_contains("MPI_Init_thread") &&
           module_executable_contains("PMI");
}

static void note_static_mpi(void)
{
    static const char text[] = "MPI is linked statically into the program, so its calls and the "
                               "efficiencies were not measured.";
    process_set_flag(PROCESS_MPI_UNMEASURED);
    note_add(text);
    place_say(text);
}

static void write_last(void *unused)
{
    mpi_span_close();
    if (has_mpi_linked_in())
        note_static_mpi();
    output_write();
}

/* An exit is the program's own decision only if its own code has made it. */
static enum process_end true_end(enum process_end how)
{
    if (how != ENDED_EXIT || process_flags() & PROCESS_FINALIZED)
        return how;
    if (thread_belongs_to_mpi)
        return ENDED_KILLED;
    return thread_current->call_frame ? ENDED_ABORT : ENDED_EXIT;
}

static bool deserves_record(void)
{
    return process_flags() & PROCESS_LAUNCHED || process_is_notable();
}

void ending_write_last(enum process_end how)
{
    if (!owner_is_caller() || !process_mark_ended(true_end(how)))
        return;
    if (!process_is_minor() || deserves_record())
        aside_run(write_last, NULL);
}

void ending_expect(enum process_end how)
{
    if (owner_is_caller() && process_expect_end(how) && deserves_record())
        output_write();
}

/* The keeper writes it if there is one, since it can be given up on if the file system hangs. */
void ending_on_fatal_signal(pid_t sender)
{
    if (!owner_is_caller())
        return;
    if (sender && (uint64_t)sender == process_facts.parent_pid)
        process_set_flag(PROCESS_ENDED_BY_PARENT);
    if (!process_has_ended() && !keeper_write_last())
        ending_write_last(ENDED_SIGNAL);
}

/* The keeper must not keep the process alive. */
void ending_on_last_thread(bool skips_exit)
{
    keeper_stop();
    if (skips_exit)
        ending_write_last(ENDED_EXIT);
}
