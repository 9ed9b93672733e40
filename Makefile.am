ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_builddir) $(ZSTD_CPPFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNINGS) -fvisibility=hidden -pthread
AM_DISTCHECK_CONFIGURE_FLAGS = --with-mpi=$(MPICC)

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE dev

include pmpi/local.mk
include src/local.mk
include reports/local.mk
include examples/local.mk
include share/local.mk
include tests/local.mk
