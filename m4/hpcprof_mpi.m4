# HPCPROF_MPI: finds the MPI to build for. Sets MPICC, MPICXX, MPIFC and MPIRUN, and the flags
# MPI_CPPFLAGS and MPI_LIBS. hpcprof itself is compiled with $CC and is not linked with MPI.
AC_DEFUN([HPCPROF_MPI], [
AC_ARG_WITH([mpi],
    [AS_HELP_STRING([--with-mpi=PREFIX|MPICC],
        [the MPI to build for: its prefix or its C compiler wrapper @<:@mpicc@:>@])],
    [], [with_mpi=yes])
AC_ARG_VAR([MPICC], [MPI's C compiler wrapper])
AS_CASE([$with_mpi],
    [no], [AC_MSG_ERROR([hpcprof cannot be built without MPI])],
    [yes], [],
    [AS_IF([test -d "$with_mpi"], [MPICC=$with_mpi/bin/mpicc], [MPICC=$with_mpi])])

AC_MSG_CHECKING([for MPI])
hpcprof_wanted=${MPICC:-mpicc}
MPICC=`command -v "$hpcprof_wanted"` && hpcprof_shown=`"$MPICC" -show 2>&AS_MESSAGE_LOG_FD` ||
    AC_MSG_ERROR([cannot run $hpcprof_wanted -show; load an MPI or give --with-mpi=PREFIX])
AC_MSG_RESULT([$MPICC])

MPI_CPPFLAGS= MPI_LIBS=
for hpcprof_word in $hpcprof_shown; do
    AS_CASE([$hpcprof_word],
        [-I*], [MPI_CPPFLAGS="$MPI_CPPFLAGS -isystem ${hpcprof_word@%:@-I}"],
        [-D*], [MPI_CPPFLAGS="$MPI_CPPFLAGS $hpcprof_word"],
        [-L*|-l*|-Wl,*], [MPI_LIBS="$MPI_LIBS $hpcprof_word"])
done

hpcprof_saved=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $MPI_CPPFLAGS"
AC_CHECK_DECL([OPEN_MPI], [hpcprof_mpi_kind="Open MPI"],
    [AC_CHECK_DECL([MPICH], [hpcprof_mpi_kind=MPICH],
        [AC_MSG_ERROR([$MPICC has no mpi.h of Open MPI or of an MPI with MPICH's ABI])],
        [@%:@include <mpi.h>])],
    [@%:@include <mpi.h>])
CPPFLAGS=$hpcprof_saved
AC_DEFINE_UNQUOTED([MPI_KIND], ["$hpcprof_mpi_kind"], [The MPI whose ABI the wrappers know.])

# The tests use the same MPI's other commands.
MPICXX=`echo "$MPICC" | sed 's|mpicc\(@<:@^/@:>@*\)$|mpicxx\1|'`
MPIFC=`echo "$MPICC" | sed 's|mpicc\(@<:@^/@:>@*\)$|mpifort\1|'`
MPIRUN=`echo "$MPICC" | sed 's|mpicc\(@<:@^/@:>@*\)$|mpirun\1|'`
AC_SUBST([MPICXX]) AC_SUBST([MPIFC]) AC_SUBST([MPIRUN])
AC_SUBST([MPI_CPPFLAGS]) AC_SUBST([MPI_LIBS])
])
