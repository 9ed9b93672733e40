AC_PREREQ([2.69])
AC_INIT([hpcprof], [0.1.0])
AC_CONFIG_SRCDIR([src/launcher/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.13 foreign subdir-objects tar-ustar no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CPP
AC_PROG_AWK
: ${AR_FLAGS=cr} ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT([disable-static])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-unused-parameter -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

HPCPROF_MPI
HPCPROF_LIBRARY([zstd], [ZSTD], [zstd.h], [-lzstd], [ZSTD_compress2], [required])
HPCPROF_PRIVATE_ZSTD
HPCPROF_LIBRARY([jansson], [JANSSON], [jansson.h], [-ljansson], [json_dumpf], [required])
HPCPROF_LIBRARY([elfutils], [ELFUTILS], [elfutils/libdwfl.h], [-ldw -lelf], [dwarf_get_units], [required])
HPCPROF_LIBRARY([libiberty], [LIBIBERTY], [libiberty/hashtab.h], [-liberty], [htab_create], [required])
HPCPROF_LIBRARY([papi], [PAPI], [papi.h], [-lpapi], [PAPI_library_init], [optional])
HPCPROF_LIBRARY_FILE([papi], [PAPI], [libpapi.so])
HPCPROF_LIBRARY([hwloc], [HWLOC], [hwloc.h], [-lhwloc], [hwloc_topology_set_components], [optional])
HPCPROF_LIBRARY([otf2], [OTF2], [otf2/otf2.h], [-lotf2], [OTF2_Archive_Open], [optional])
HPCPROF_LIBRARY([cmocka], [CMOCKA], [cmocka.h], [-lcmocka], [_cmocka_run_group_tests], [optional])

AC_ARG_VAR([FC], [the Fortran compiler for the hpcprof module])
AC_CHECK_PROGS([FC], [gfortran])
AM_CONDITIONAL([HAVE_FORTRAN], [test -n "$FC"])
AC_ARG_VAR([PYTHON], [the Python, with pytest and pytest-rerunfailures, that runs the end-to-end tests])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])

AC_CONFIG_FILES([Makefile tests/build.json])
AC_OUTPUT

AS_ECHO(["
hpcprof $PACKAGE_VERSION
  prefix           $prefix
  compiler         $CC $CFLAGS
  MPI              $hpcprof_mpi_kind ($MPICC)
  PAPI counters    $hpcprof_found_papi
  hwloc placement  $hpcprof_found_hwloc
  OTF2 export      $hpcprof_found_otf2
  private zstd     $PRIVATE_ZSTD
  Fortran module   ${FC:-source only}
  unit tests       $hpcprof_found_cmocka
"])
