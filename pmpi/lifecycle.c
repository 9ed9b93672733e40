#include "pmpi/lifecycle.h"

#include "pmpi/naming.h"
#include "pmpi/request_objects.h"
#include "pmpi/requests.h"
#include "src/common/text.h"
#include "src/runtime/assembly/mpi_span.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/switch.h"

static bool has_world;
static const struct thread *finalizing; /* the thread that is in MPI_Finalize, outside callbacks */

static void identify(int rank, int size)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING + 1];
    int length;
    REAL(Get_library_version)(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (char *tab; (tab = strchr(version, '\t'));)
        *tab = ' ';
    request_objects_examine(version);
    POKE(library.is_ending, false);
    mpi_span_identify(rank, size, text_trim(version));
}

void lifecycle_leave_init(int result)
{
    if (result == MPI_SUCCESS) {
        int rank = 0, size = 1, level = MPI_THREAD_SINGLE;
        REAL(Comm_rank)(library.world, &rank);
        REAL(Comm_size)(library.world, &size);
        REAL(Query_thread)(&level);
        library.multithreaded |= level == MPI_THREAD_MULTIPLE;
        has_world = true;
        naming_id(library.world);
        naming_id(library.self);
        identify(rank, size);
    }
    mpi_span_leave_init(result == MPI_SUCCESS);
}

void lifecycle_enter_finalize(void)
{
    if (has_world)
        requests_settle_leftovers(thread_current);
    POKE(library.is_ending, true);
    mpi_span_enter_finalize();
    sites_end_span(thread_current);
    POKE(finalizing, thread_current);
}

void lifecycle_leave_finalize(void)
{
    POKE(finalizing, NULL);
    has_world = false;
    mpi_span_leave_finalize();
}

bool lifecycle_enter_callback(struct thread *thread)
{
    if (PEEK(finalizing) != thread || process_has_ended())
        return false;
    POKE(finalizing, NULL);
    switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
    return true;
}

void lifecycle_leave_callback(void)
{
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    POKE(finalizing, thread_current);
}

#ifdef HAVE_SESSIONS
/* A question about a session that has ended would be a fatal error. */
enum { SESSIONS_KEPT = 16 };
static struct {
    struct lock lock;
    size_t count;
    MPI_Session open[SESSIONS_KEPT];
} sessions;

void lifecycle_close_session(const MPI_Session *session)
{
    lock_take(&sessions.lock);
    for (size_t i = 0; session && i < sessions.count; i++)
        if (sessions.open[i] == *session)
            sessions.open[i] = sessions.open[--sessions.count];
    POKE(library.is_ending, !sessions.count && !has_world);
    lock_release(&sessions.lock);
}

static bool world_group_of_a_session(MPI_Group *group)
{
    lock_take(&sessions.lock);
    bool found = sessions.count && REAL(Group_from_session_pset)(sessions.open[0], "mpi://WORLD",
                                                                 group) == MPI_SUCCESS;
    lock_release(&sessions.lock);
    return found;
}

void lifecycle_open_session(MPI_Session session)
{
    lock_take(&sessions.lock);
    if (sessions.count < SESSIONS_KEPT)
        sessions.open[sessions.count++] = session;
    lock_release(&sessions.lock);
    library.multithreaded = true;
    POKE(library.objects_outlast_waits, false);
    MPI_Group world;
    if (has_world || !lifecycle_world_group(&world))
        return;
    int rank = 0, size = 1;
    REAL(Group_rank)(world, &rank);
    REAL(Group_size)(world, &size);
    REAL(Group_free)(&world);
    identify(rank, size);
}
#endif

bool lifecycle_world_group(MPI_Group *group)
{
#ifdef HAVE_SESSIONS
    if (!has_world)
        return world_group_of_a_session(group);
#endif
    return REAL(Comm_group)(library.world, group) == MPI_SUCCESS;
}
