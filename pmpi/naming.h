/* Gives a communicator an id that all its members derive alike, without a message. They may first
 * use their communicators in any order, but must create them in the same one.
 *
 * These take the result of a constructor that has succeeded, which may be MPI_COMM_NULL. */
#ifndef HPCPROF_PMPI_NAMING_H
#define HPCPROF_PMPI_NAMING_H

#include "pmpi/handles.h"

/* MPI is not asked about `made`, which is not ready yet if it comes from MPI_Comm_idup. */
void naming_copy(MPI_Comm parent, MPI_Comm made);

/* For a constructor that all members of the parent call. */
void naming_child(MPI_Comm parent, MPI_Comm made);

/* For one that only the new members call. `context` tells apart those that threads may be creating
 * at the same time. */
void naming_by_members(uint64_t context, MPI_Comm made);

/* After the call that made it has been counted as a collective of `parent`. */
void naming_window_or_file(const struct members *parent, struct handle_table *table, uint64_t key);

/* What the collectives of that id are counted from: never 0, and with room to grow. */
static inline uint64_t naming_first_number(uint64_t id)
{
    return id >> 8 | 1;
}

/* The id. One whose creation was not seen gets it now. */
uint64_t naming_id(MPI_Comm comm);

#endif
