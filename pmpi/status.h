/* Reads an MPI_Status directly: each ABI fixes its layout, and MPI_Get_count would cost as much as
 * the rest of the wrapper. */
#ifndef HPCPROF_PMPI_STATUS_H
#define HPCPROF_PMPI_STATUS_H

#include "pmpi/library.h"

HOT_INLINE uint64_t status_bytes(const MPI_Status *status)
{
#ifdef OPEN_MPI
    return status->_ucount;
#else
    return (uint32_t)status->count_lo | (uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1)
                                            << 32;
#endif
}

HOT_INLINE bool status_is_cancelled(const MPI_Status *status)
{
#ifdef OPEN_MPI
    return status->_cancelled;
#else
    return status->count_hi_and_cancelled & 1;
#endif
}

/* The program's status, or ours in place of MPI_STATUS_IGNORE. */
HOT_INLINE MPI_Status *status_or(MPI_Status *status, MPI_Status *own)
{
    if (status != MPI_STATUS_IGNORE)
        return status;
    memset(own, 0, sizeof *own);
    return own;
}

#endif
