/* mpi.h as the wrappers need it: with everything that the library exports declared. */
#ifndef HPCPROF_PMPI_MPI_HEADER_H
#define HPCPROF_PMPI_MPI_HEADER_H

/* Open MPI hides the functions that MPI 3 removed, but old binaries still call them. */
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#include <mpi.h>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#if !defined(OPEN_MPI) && !defined(MPICH)
#error "hpcprof needs Open MPI, or an MPI with MPICH's ABI"
#endif

#endif
