/* What collectives move: a rank sends what its send arguments describe and receives what its
 * receive arguments describe, whatever the library's algorithm. MPI_IN_PLACE counts as the buffer
 * that it stands for. Arguments that the standard ignores on a rank are never read there. */
#ifndef HPCPROF_PMPI_COLLECTIVES_H
#define HPCPROF_PMPI_COLLECTIVES_H

#include "pmpi/transfer.h"

/* A buffer's blocks, one for each peer: all alike, or with their own counts and perhaps types. */
struct blocks {
    int64_t count;
    MPI_Datatype type;
    const void *counts;
    size_t count_size; /* of an int or an MPI_Count */
    const MPI_Datatype *types;
};

#define SAME(n, datatype) ((struct blocks){.count = (n), .type = (datatype)})
#define EACH(array, datatype) \
    ((struct blocks){.type = (datatype), .counts = (array), .count_size = sizeof *(array)})
#define EACH_TYPED(array, datatypes) \
    ((struct blocks){.counts = (array), .count_size = sizeof *(array), .types = (datatypes)})

HOT_INLINE struct transfer reduce_for_all(int64_t count, MPI_Datatype type)
{
    uint64_t bytes = datatype_bytes(count, type);
    return transfer_of(bytes, bytes);
}

struct transfer broadcast(int64_t count, MPI_Datatype type, int root, MPI_Comm comm);
struct transfer reduce(int64_t count, MPI_Datatype type, int root, MPI_Comm comm);
struct transfer exclusive_scan(int64_t count, MPI_Datatype type, MPI_Comm comm);
struct transfer reduce_scatter(struct blocks blocks, MPI_Comm comm);

/* `buffer` is the one that may be MPI_IN_PLACE. */
struct transfer gather(const void *buffer, struct blocks out, struct blocks in, int root,
                       MPI_Comm comm);
struct transfer scatter(struct blocks out, const void *buffer, struct blocks in, int root,
                        MPI_Comm comm);
struct transfer gather_for_all(const void *buffer, struct blocks out, struct blocks in,
                               MPI_Comm comm);
struct transfer all_to_all(const void *buffer, struct blocks out, struct blocks in, MPI_Comm comm);

struct transfer neighbour_gather(struct blocks out, struct blocks in, MPI_Comm comm);
struct transfer neighbour_exchange(struct blocks out, struct blocks in, MPI_Comm comm);

#endif
