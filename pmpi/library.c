#include "pmpi/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#include "config.h"
#include "pmpi/envelope.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/storage/place.h"

#ifdef OPEN_MPI
#define ABI_SIGNATURE "ompi_mpi_comm_world"
#else
#define ABI_SIGNATURE "MPIR_Dup_fn"
#endif

struct library library;

/* Under Python, libmpi is a private dependency of a module, out of RTLD_NEXT's sight. */
static void *private_scope;

static void *find_in(void *scope, const char *name)
{
    int saved_errno = errno;
    void *symbol = dlsym(scope, name), *known_scope = ACQUIRE(private_scope);
    if (!symbol && known_scope)
        symbol = dlsym(known_scope, name);
    if (!symbol && (known_scope = next_module_with(name))) {
        PUBLISH(private_scope, known_scope);
        symbol = dlsym(known_scope, name);
    }
    dlerror();
    errno = saved_errno;
    return symbol;
}

void *library_find(const char *name)
{
    return find_in(RTLD_NEXT, name);
}

/* A program without MPI that looks for it through weak symbols now finds ours. */
static int answer_no(int *flag)
{
    *flag = 0;
    return MPI_SUCCESS;
}

static int answer_with_error(void)
{
    return MPI_ERR_OTHER;
}

void *library_bind(enum entry entry, unsigned id)
{
    char name[128];
    snprintf(name, sizeof name, "%s%s", entry == ENTRY_PMPI ? "P" : "", functions[id].name);
    void *function = library_find(name);
    if (function) {
        POKE(library_entries[id][entry], function);
        return function;
    }
    bool asks = ends_with(name, "MPI_Initialized") || ends_with(name, "MPI_Finalized");
    return asks ? (void *)answer_no : (void *)answer_with_error;
}

/* An executable may hold the only live copy of Open MPI's predefined objects. */
#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, object) ((type)find_in(RTLD_DEFAULT, #object))
#define REQUEST_DONE OMPI_PREDEFINED_GLOBAL(MPI_Request, ompi_request_empty)
#else
#define REQUEST_DONE MPI_REQUEST_NULL
#endif

bool library_check(void)
{
    static bool foreign;
    if (PEEK(foreign) || !process_is_profiled())
        return false;
    if (find_in(RTLD_DEFAULT, ABI_SIGNATURE) && library_find("PMPI_Init")) {
        library.world = MPI_COMM_WORLD;
        library.self = MPI_COMM_SELF;
        library.comm_null = MPI_COMM_NULL;
        library.info_null = MPI_INFO_NULL;
        library.no_op = MPI_NO_OP;
        library.request_null = MPI_REQUEST_NULL;
        library.request_done = REQUEST_DONE;
        PUBLISH(call_describe_message, envelope_describe);
        PUBLISH(library.native, true);
    } else if (library_find("MPI_Init")) {
        static const char text[] =
            "The program's MPI library is not of " MPI_KIND "'s kind, which this hpcprof was built "
            "for, so MPI calls, MPI_Pcontrol and the efficiencies were not measured.";
        POKE(foreign, true);
        process_set_flag(PROCESS_MPI_UNMEASURED);
        note_add(text);
        place_say(text);
    }
    return library.native;
}
