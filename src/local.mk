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

runtime_sources = \
    src/runtime/activity.c \
    src/runtime/activity.h \
    src/runtime/base/arena.c \
    src/runtime/base/arena.h \
    src/runtime/base/aside.c \
    src/runtime/base/aside.h \
    src/runtime/base/checkers.c \
    src/runtime/base/checkers.h \
    src/runtime/base/clock.c \
    src/runtime/base/clock.h \
    src/runtime/base/descriptors.c \
    src/runtime/base/descriptors.h \
    src/runtime/base/index.c \
    src/runtime/base/index.h \
    src/runtime/base/kernel.h \
    src/runtime/base/launch_time.c \
    src/runtime/base/launch_time.h \
    src/runtime/base/mappings.c \
    src/runtime/base/mappings.h \
    src/runtime/base/marks.c \
    src/runtime/base/marks.h \
    src/runtime/base/modules.c \
    src/runtime/base/modules.h \
    src/runtime/base/names.c \
    src/runtime/base/names.h \
    src/runtime/base/next.c \
    src/runtime/base/next.h \
    src/runtime/base/notes.c \
    src/runtime/base/notes.h \
    src/runtime/base/sharing.c \
    src/runtime/base/sharing.h \
    src/runtime/base/valgrind.h \
    src/runtime/calls/bindings.c \
    src/runtime/calls/bindings.h \
    src/runtime/calls/call.c \
    src/runtime/calls/call.h \
    src/runtime/calls/call_state.h \
    src/runtime/calls/interruptions.c \
    src/runtime/calls/interruptions.h \
    src/runtime/calls/jumps.c \
    src/runtime/calls/polling.c \
    src/runtime/calls/polling.h \
    src/runtime/calls/sites.c \
    src/runtime/calls/sites.h \
    src/runtime/calls/tail_calls.c \
    src/runtime/calls/tail_calls.h \
    src/runtime/counters/counters.c \
    src/runtime/counters/counters.h \
    src/runtime/counters/event_choice.c \
    src/runtime/counters/events.c \
    src/runtime/counters/events.h \
    src/runtime/counters/os_events.c \
    src/runtime/counters/os_events.h \
    src/runtime/counters/process_totals.c \
    src/runtime/counters/process_totals.h \
    src/runtime/endings.c \
    src/runtime/endings.h \
    src/runtime/go.c \
    src/runtime/go.h \
    src/runtime/interpose.c \
    src/runtime/interpose.h \
    src/runtime/keeper/commands.c \
    src/runtime/keeper/commands.h \
    src/runtime/keeper/keeper.c \
    src/runtime/keeper/keeper.h \
    src/runtime/lineage.c \
    src/runtime/lineage.h \
    src/runtime/openmp/gomp.c \
    src/runtime/openmp/gomp.h \
    src/runtime/openmp/ompt.c \
    src/runtime/openmp/openmp.c \
    src/runtime/openmp/openmp.h \
    src/runtime/openmp/turns.c \
    src/runtime/openmp/turns.h \
    src/runtime/output/allowance.c \
    src/runtime/output/allowance.h \
    src/runtime/output/books.c \
    src/runtime/output/books.h \
    src/runtime/output/host.c \
    src/runtime/output/host.h \
    src/runtime/output/output.c \
    src/runtime/output/output.h \
    src/runtime/output/part_calls.c \
    src/runtime/output/part_regions.c \
    src/runtime/output/place.c \
    src/runtime/output/place.h \
    src/runtime/output/ring.c \
    src/runtime/output/ring.h \
    src/runtime/output/shrink.c \
    src/runtime/output/shrink.h \
    src/runtime/output/slices.c \
    src/runtime/output/slices.h \
    src/runtime/output/snapshot.c \
    src/runtime/output/snapshot.h \
    src/runtime/output/snapshot_rows.c \
    src/runtime/output/thread_part.h \
    src/runtime/output/trace.c \
    src/runtime/output/trace.h \
    src/runtime/process.c \
    src/runtime/process.h \
    src/runtime/regions/filter.c \
    src/runtime/regions/filter.h \
    src/runtime/regions/ignored.c \
    src/runtime/regions/ignored.h \
    src/runtime/regions/overlaps.c \
    src/runtime/regions/overlaps.h \
    src/runtime/regions/pcontrol.c \
    src/runtime/regions/pcontrol.h \
    src/runtime/regions/regions.c \
    src/runtime/regions/regions.h \
    src/runtime/sampler/call_tree.c \
    src/runtime/sampler/call_tree.h \
    src/runtime/sampler/cfi.c \
    src/runtime/sampler/cfi.h \
    src/runtime/sampler/charges.c \
    src/runtime/sampler/charges.h \
    src/runtime/sampler/dry_run.c \
    src/runtime/sampler/dry_run.h \
    src/runtime/sampler/instructions.h \
    src/runtime/sampler/instructions_aarch64.c \
    src/runtime/sampler/instructions_x86.c \
    src/runtime/sampler/pace.c \
    src/runtime/sampler/pace.h \
    src/runtime/sampler/plan.c \
    src/runtime/sampler/plan.h \
    src/runtime/sampler/restart.c \
    src/runtime/sampler/restart.h \
    src/runtime/sampler/sampler.c \
    src/runtime/sampler/sampler.h \
    src/runtime/sampler/source.c \
    src/runtime/sampler/source.h \
    src/runtime/sampler/stacks.c \
    src/runtime/sampler/stacks.h \
    src/runtime/sampler/strangers.c \
    src/runtime/sampler/strangers.h \
    src/runtime/sampler/unwind.c \
    src/runtime/sampler/unwind.h \
    src/runtime/signals/actions.c \
    src/runtime/signals/actions.h \
    src/runtime/signals/masks.c \
    src/runtime/signals/masks.h \
    src/runtime/signals/relay.c \
    src/runtime/signals/relay.h \
    src/runtime/signals/setters.c \
    src/runtime/signals/stack.c \
    src/runtime/signals/stack.h \
    src/runtime/span.c \
    src/runtime/span.h \
    src/runtime/switch.c \
    src/runtime/switch.h \
    src/runtime/thread.c \
    src/runtime/thread.h \
    src/runtime/thread_starts.c \
    src/runtime/threading/waits.c \
    src/runtime/threading/waits.h \
    src/runtime/waits/blocked.c \
    src/runtime/waits/blocked.h \
    src/runtime/waits/instances.c \
    src/runtime/waits/instances.h

itt_sources = \
    src/itt/collector.c \
    src/itt/collector.h \
    src/itt/intel_library.c \
    src/itt/itt_handles.c \
    src/itt/itt_handles.h

noinst_LTLIBRARIES += libruntime.la
libruntime_la_SOURCES = $(runtime_sources) $(itt_sources) $(pmpi_sources)
nodist_libruntime_la_SOURCES = pmpi/wrappers.c
libruntime_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
# Packing two counters into a vector costs an MPI call more than adding to each.
libruntime_la_CFLAGS = $(AM_CFLAGS) -fno-tree-vectorize

# Lazy binding would run the loader inside signal handlers. A shared libgcc would displace the
# program's own.
runtime_ldflags = -module -avoid-version -Wl,-z,now -Wl,-z,nodelete -Wl,-z,defs -Wc,-static-libgcc
runtime_libs = libruntime.la libformat.la libcommon.la $(PRELOAD_ZSTD_LIBS)

pkglib_LTLIBRARIES = libhpcprof.la libhpcprof-threading.la
libhpcprof_la_SOURCES =
libhpcprof_la_LDFLAGS = $(runtime_ldflags)
libhpcprof_la_LIBADD = $(runtime_libs)
libhpcprof_threading_la_SOURCES = src/runtime/threading/wrappers.c
libhpcprof_threading_la_LDFLAGS = $(runtime_ldflags)
libhpcprof_threading_la_LIBADD = $(runtime_libs)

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
