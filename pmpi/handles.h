/* What we know about datatypes, communicators, windows and files. MPI is asked once for each
 * handle, and only after a call that used it has succeeded, so our questions never reach an error
 * handler. */
#ifndef HPCPROF_PMPI_HANDLES_H
#define HPCPROF_PMPI_HANDLES_H

#include "pmpi/library.h"

/* Keyed by handle. Writers hold the table's lock; a forgotten handle has the value 0. */
struct handle_table {
    struct index *index;
    struct lock lock;
    struct arena arena;
};

extern HIDDEN struct handle_table datatypes, communicators, windows, files;

/* A communicator, or the group of a window or file. */
struct members {
    int rank, size;
    int peers; /* the size of the remote group in an intercommunicator; otherwise `size` */
    bool is_inter;
    int *world_ranks; /* 1 more than each peer's, filled in on use; untouched pages cost nothing */
    uint64_t number;  /* of its last collective, the same on all members; 0 before the first */
    uint64_t useful_ticks; /* the time outside MPI up to that one */
    uint64_t id, group_id; /* see naming.h; 0 until it is named */
    uint64_t children;     /* constructors that it has been the parent in */
    bool is_being_freed;
    bool knows_neighbours;
    int sources, destinations;
    uint64_t absent_neighbours; /* a bit for each MPI_PROC_NULL at the edge of a grid */
};

extern HIDDEN struct members *world_members;

enum { NO_PEER = -1 };

RARELY_CALLED uint64_t datatype_learn_size(MPI_Datatype type);
RARELY_CALLED struct members *communicator_learn(MPI_Comm comm);
RARELY_CALLED int communicator_translate(MPI_Comm comm, int rank);
int window_peer(MPI_Win win, int rank);

/* For a handle that has just been made, and may have meant another communicator before. */
struct members *communicator_learn_anew(MPI_Comm comm);
struct members *communicator_learn_copy(MPI_Comm comm, const struct members *original);

/* With `sources`, `destinations` and `absent_neighbours` filled in. */
const struct members *communicator_with_neighbours(MPI_Comm comm);

/* These take the argument of the call that frees the handle, which may be NULL. */
void datatype_forget(const MPI_Datatype *type);
void communicator_forget(const MPI_Comm *comm);

/* For `windows` and `files`. members_forget() returns what was known, which may be all zeros. */
void members_learn_anew(struct handle_table *table, uint64_t key, struct members facts);
struct members members_forget(struct handle_table *table, uint64_t key);

static inline struct members *members_if_known(struct handle_table *table, uint64_t key)
{
    return index_find(ACQUIRE(table->index), key);
}

/* A communicator stays known during the call that frees it, since its attributes' callbacks may
 * use it. By the end of that call, another thread may have been given the same handle. */
struct ending {
    uint64_t key;
    struct members *members;
};
struct ending communicator_begin_free(const MPI_Comm *comm);
void communicator_end_free(struct ending ending, bool is_freed);

/* With a count of 0 the type may be any value at all. */
HOT_INLINE uint64_t datatype_bytes(int64_t count, MPI_Datatype type)
{
    if (UNLIKELY(count <= 0))
        return 0;
    uint64_t size_and_one = index_get(ACQUIRE(datatypes.index), HANDLE_KEY(type));
    return (uint64_t)count * (LIKELY(size_and_one) ? size_and_one - 1 : datatype_learn_size(type));
}

HOT_INLINE struct members *communicator_if_known(MPI_Comm comm)
{
    return LIKELY(comm == library.world)
               ? ACQUIRE(world_members)
               : index_find(ACQUIRE(communicators.index), HANDLE_KEY(comm));
}

HOT_INLINE struct members *communicator_members(MPI_Comm comm)
{
    struct members *members = communicator_if_known(comm);
    return LIKELY(members) ? members : communicator_learn(comm);
}

static inline uint32_t communicator_member_count(const struct members *members)
{
    return (uint32_t)(members->size + (members->is_inter ? members->peers : 0));
}

/* A hash of who its members are. */
uint64_t communicator_group_id(MPI_Comm comm);

/* The rank in MPI_COMM_WORLD, or NO_PEER for a process of another job. */
HOT_INLINE int communicator_peer(MPI_Comm comm, int rank)
{
    if (LIKELY(comm == library.world))
        return rank;
    const struct members *members = communicator_members(comm);
    int known = (unsigned)rank < (unsigned)members->peers ? PEEK(members->world_ranks[rank]) : 0;
    return LIKELY(known > 0) ? known - 1 : communicator_translate(comm, rank);
}

#endif
