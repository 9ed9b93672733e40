/* The program's MPI library, found at the first call. Nothing here is linked against it: it may be
 * opened late, or be of another ABI than the mpi.h that we were built with. */
#ifndef HPCPROF_PMPI_LIBRARY_H
#define HPCPROF_PMPI_LIBRARY_H

#include "pmpi/mpi_header.h"
#include "src/runtime/core/sites.h"

/* Each wrapper has both names and forwards to the next definition of the one that it was called
 * by. Fortran bindings call PMPI_ names, and a second tool needs the MPI_ ones. */
enum entry { ENTRY_MPI, ENTRY_PMPI, ENTRIES };

#define HIDDEN __attribute__((visibility("hidden")))

/* Generated. */
extern HIDDEN const struct function functions[];
extern HIDDEN const size_t function_count;
extern HIDDEN void *library_entries[][ENTRIES];

/* Valid once library_is_native() has been true. */
extern HIDDEN struct library {
    MPI_Comm world, self, comm_null;
    MPI_Info info_null;
    MPI_Op no_op;
    MPI_Request request_null;
    MPI_Request request_done; /* Open MPI's one handle for all that completes at once */
    size_t status_offset;     /* see request_objects.h */
    bool multithreaded;       /* MPI_THREAD_MULTIPLE */
    bool is_open_mpi_4;
    bool objects_outlast_waits; /* see waitall.h */
    bool is_ending;             /* it may be freeing its pools of requests */
    bool has_persistent;        /* among the requests so far */
    bool native;
} library;

/* The definition that ours hides, or NULL. */
void *library_find(const char *name);

RARELY_CALLED void *library_bind(enum entry entry, unsigned id);
RARELY_CALLED bool library_check(void);

HOT_INLINE void *library_next(enum entry entry, unsigned id)
{
    void *function = PEEK(library_entries[id][entry]);
    return LIKELY(function) ? function : library_bind(entry, id);
}

/* The same, for a function that has a site: both of its names were bound then. */
HOT_INLINE void *library_bound(enum entry entry, unsigned id)
{
    return PEEK(library_entries[id][entry]);
}

/* Whether handles and statuses are as our mpi.h says. If not, calls are passed on untouched. */
HOT_INLINE bool library_is_native(void)
{
    return LIKELY(ACQUIRE(library.native)) || library_check();
}

/* The library's own function, for our questions about handles: REAL(Comm_size)(comm, &size). */
#define REAL(name)                                    \
    __extension__({                                   \
        static void *cache;                           \
        if (!PEEK(cache))                             \
            POKE(cache, library_find("PMPI_" #name)); \
        (__typeof__(&PMPI_##name))PEEK(cache);        \
    })

/* A key for an index; MPICH's handles are integers. */
#define HANDLE_KEY(handle) ((uint64_t)(uintptr_t)(handle))

#endif
