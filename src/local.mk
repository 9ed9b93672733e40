noinst_LTLIBRARIES += libcommon.la libformat.la

libcommon_la_SOURCES = \
    src/common/base.h \
    src/common/buffer.c \
    src/common/buffer.h \
    src/common/choices.h \
    src/common/files.c \
    src/common/files.h \
    src/common/frame_table.h \
    src/common/installation.c \
    src/common/installation.h \
    src/common/job.c \
    src/common/job.h \
    src/common/message.c \
    src/common/message.h \
    src/common/metrics.c \
    src/common/metrics.h \
    src/common/options.c \
    src/common/options.h \
    src/common/papi_library.c \
    src/common/papi_library.h \
    src/common/perf.c \
    src/common/perf.h \
    src/common/quantity.c \
    src/common/quantity.h \
    src/common/secret_names.c \
    src/common/secret_names.h \
    src/common/search.c \
    src/common/search.h \
    src/common/secrets.c \
    src/common/secrets.h \
    src/common/settings.c \
    src/common/settings.h \
    src/common/text.c \
    src/common/text.h
# Installed paths are compiled in relative to each other, so that the tree can be moved.
relative_path = realpath -m -s --relative-to
libcommon_la_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS) \
    -DBIN_TO_LIBRARIES="\"`$(relative_path) '$(bindir)' '$(pkglibdir)'`\"" \
    -DHPCREPORT_NAME="\"`echo hpcreport | sed '$(transform)'`\""

libformat_la_SOURCES = \
    src/format/addresses.c \
    src/format/addresses.h \
    src/format/cpu_list.c \
    src/format/cpu_list.h \
    src/format/encoding.h \
    src/format/folding.c \
    src/format/folding.h \
    src/format/key_index.c \
    src/format/key_index.h \
    src/format/reader.c \
    src/format/reader.h \
    src/format/record.h \
    src/format/rows.c \
    src/format/rows.h \
    src/format/run_folder.c \
    src/format/run_folder.h \
    src/format/schedule.h \
    src/format/schema.c \
    src/format/schema.h \
    src/format/shrink.c \
    src/format/shrink.h \
    src/format/subtraction.c \
    src/format/subtraction.h \
    src/format/tables/calls.h \
    src/format/tables/concurrency.h \
    src/format/tables/counters.h \
    src/format/tables/each_table.h \
    src/format/tables/history.h \
    src/format/tables/list.h \
    src/format/tables/locks.h \
    src/format/tables/merge.h \
    src/format/tables/modules.h \
    src/format/tables/openmp.h \
    src/format/tables/positions.h \
    src/format/tables/process.h \
    src/format/tables/regions.h \
    src/format/tables/samples.h \
    src/format/tables/slices.h \
    src/format/tables/topology.h \
    src/format/tables/trace.h \
    src/format/tables/waits.h \
    src/format/writer.c \
    src/format/writer.h
EXTRA_DIST += src/format/tables/.clang-format

bin_PROGRAMS += hpcprof
hpcprof_SOURCES = \
    src/launcher/check.c \
    src/launcher/check.h \
    src/launcher/combinations.c \
    src/launcher/combinations.h \
    src/launcher/environment.c \
    src/launcher/environment.h \
    src/launcher/event_check.c \
    src/launcher/event_check.h \
    src/launcher/main.c \
    src/launcher/program.c \
    src/launcher/program.h \
    src/launcher/refusal.c \
    src/launcher/refusal.h \
    src/launcher/repeat.c \
    src/launcher/repeat.h \
    src/launcher/topology.c \
    src/launcher/topology.h
hpcprof_CPPFLAGS = $(AM_CPPFLAGS) $(HWLOC_CPPFLAGS)
hpcprof_LDADD = libformat.la libcommon.la $(ZSTD_LIBS) $(HWLOC_LIBS)

include src/runtime/local.mk

# Static, so that a marked program needs nothing of ours when it runs.
lib_LIBRARIES = libhpcprof-itt.a
libhpcprof_itt_a_SOURCES = src/itt/client.c
libhpcprof_itt_a_CFLAGS = $(AM_CFLAGS) -fPIC
pkginclude_HEADERS = src/itt/include/ittnotify.h src/itt/include/VTuneApi.h src/itt/include/hpcprof.f90

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = hpcprof-itt.pc
EXTRA_DIST += src/itt/hpcprof-itt.pc.in
CLEANFILES += hpcprof-itt.pc hpcprof.mod

hpcprof-itt.pc: src/itt/hpcprof-itt.pc.in Makefile
	$(AM_V_GEN)sed -e 's|[@]PACKAGE_VERSION@|$(PACKAGE_VERSION)|' \
	    -e "s|[@]PKGCONFIG_TO_INCLUDE@|`$(relative_path) '$(pkgconfigdir)' '$(includedir)'`|" $< > $@

if HAVE_FORTRAN
nodist_pkginclude_HEADERS = hpcprof.mod
hpcprof.mod: src/itt/include/hpcprof.f90
	$(AM_V_GEN)$(FC) -c -o /dev/null $< && touch $@
endif
