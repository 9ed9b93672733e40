#include "pmpi/lifecycle.h"

#include "pmpi/naming.h"
#include "pmpi/request_objects.h"
#include "src/common/text.h"
#include "src/runtime/process.h"

static bool has_world;

static void identify(int rank, int size)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING + 1];
    int length;
    request_objects_examine();
    REAL(Get_library_version)(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (char *tab; (tab = strchr(version, '\t'));)
        *tab = ' ';
    process_identify((struct mpi_identity){rank, size, text_trim(version)});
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
    process_leave_mpi_init(result == MPI_SUCCESS);
}

#ifdef HAVE_SESSIONS
static MPI_Session latest_session;

void lifecycle_open_session(MPI_Session session)
{
    latest_session = session;
    library.multithreaded = true;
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
        return REAL(Group_from_session_pset)(latest_session, "mpi://WORLD", group) == MPI_SUCCESS;
#endif
    return REAL(Comm_group)(library.world, group) == MPI_SUCCESS;
}
