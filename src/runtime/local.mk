# The preloaded library, layer by layer.

runtime_base = \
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
    src/runtime/base/go.c \
    src/runtime/base/go.h \
    src/runtime/base/host.c \
    src/runtime/base/host.h \
    src/runtime/base/index.c \
    src/runtime/base/index.h \
    src/runtime/base/kernel.h \
    src/runtime/base/launch_time.c \
    src/runtime/base/launch_time.h \
    src/runtime/base/lineage.c \
    src/runtime/base/lineage.h \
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
    src/runtime/base/os_events.c \
    src/runtime/base/os_events.h \
    src/runtime/base/owner.c \
    src/runtime/base/owner.h \
    src/runtime/base/sharing.c \
    src/runtime/base/sharing.h \
    src/runtime/base/signals/actions.c \
    src/runtime/base/signals/actions.h \
    src/runtime/base/signals/masks.c \
    src/runtime/base/signals/masks.h \
    src/runtime/base/signals/relay.c \
    src/runtime/base/signals/relay.h \
    src/runtime/base/signals/restart.c \
    src/runtime/base/signals/restart.h \
    src/runtime/base/signals/setters.c \
    src/runtime/base/signals/stack.c \
    src/runtime/base/signals/stack.h \
    src/runtime/base/tail_calls.c \
    src/runtime/base/tail_calls.h \
    src/runtime/base/unwind/cfi.c \
    src/runtime/base/unwind/cfi.h \
    src/runtime/base/unwind/dry_run.c \
    src/runtime/base/unwind/dry_run.h \
    src/runtime/base/unwind/instructions.h \
    src/runtime/base/unwind/instructions_aarch64.c \
    src/runtime/base/unwind/instructions_x86.c \
    src/runtime/base/unwind/unwind.c \
    src/runtime/base/unwind/unwind.h \
    src/runtime/base/valgrind.h

runtime_core = \
    src/runtime/core/activity.c \
    src/runtime/core/activity.h \
    src/runtime/core/bindings.c \
    src/runtime/core/bindings.h \
    src/runtime/core/call_state.h \
    src/runtime/core/calls/call.c \
    src/runtime/core/calls/call.h \
    src/runtime/core/calls/interruptions.c \
    src/runtime/core/calls/interruptions.h \
    src/runtime/core/calls/jumps.c \
    src/runtime/core/filter.c \
    src/runtime/core/filter.h \
    src/runtime/core/markers/ignored.c \
    src/runtime/core/markers/ignored.h \
    src/runtime/core/markers/overlaps.c \
    src/runtime/core/markers/overlaps.h \
    src/runtime/core/object_table.c \
    src/runtime/core/object_table.h \
    src/runtime/core/outside_calls.c \
    src/runtime/core/outside_calls.h \
    src/runtime/core/polling.c \
    src/runtime/core/polling.h \
    src/runtime/core/process.c \
    src/runtime/core/process.h \
    src/runtime/core/process_totals.c \
    src/runtime/core/process_totals.h \
    src/runtime/core/reading.c \
    src/runtime/core/reading.h \
    src/runtime/core/regions.c \
    src/runtime/core/regions.h \
    src/runtime/core/sites.c \
    src/runtime/core/sites.h \
    src/runtime/core/snapshot.c \
    src/runtime/core/snapshot.h \
    src/runtime/core/source.c \
    src/runtime/core/source.h \
    src/runtime/core/span.c \
    src/runtime/core/span.h \
    src/runtime/core/storage/allowance.c \
    src/runtime/core/storage/allowance.h \
    src/runtime/core/storage/place.c \
    src/runtime/core/storage/place.h \
    src/runtime/core/storage/ring_steps.h \
    src/runtime/core/switch.c \
    src/runtime/core/switch.h \
    src/runtime/core/thread.c \
    src/runtime/core/thread.h \
    src/runtime/core/thread_part.h \
    src/runtime/core/threads.c \
    src/runtime/core/threads.h \
    src/runtime/core/upcalls.h

runtime_data_sources = \
    src/runtime/sources/concurrency/concurrency.c \
    src/runtime/sources/counters/count_rows.c \
    src/runtime/sources/counters/counters.c \
    src/runtime/sources/counters/counters.h \
    src/runtime/sources/counters/event_choice.c \
    src/runtime/sources/counters/events.c \
    src/runtime/sources/counters/events.h \
    src/runtime/sources/counters/region_counts.c \
    src/runtime/sources/counters/thread_totals.c \
    src/runtime/sources/locks/locks.c \
    src/runtime/sources/openmp/gomp.c \
    src/runtime/sources/openmp/gomp.h \
    src/runtime/sources/openmp/ompt.c \
    src/runtime/sources/openmp/openmp.c \
    src/runtime/sources/openmp/openmp.h \
    src/runtime/sources/openmp/turns.c \
    src/runtime/sources/openmp/turns.h \
    src/runtime/sources/sampler/blocking.c \
    src/runtime/sources/sampler/blocking.h \
    src/runtime/sources/sampler/books.c \
    src/runtime/sources/sampler/books.h \
    src/runtime/sources/sampler/call_tree.c \
    src/runtime/sources/sampler/call_tree.h \
    src/runtime/sources/sampler/charges.c \
    src/runtime/sources/sampler/charges.h \
    src/runtime/sources/sampler/handler.c \
    src/runtime/sources/sampler/handler.h \
    src/runtime/sources/sampler/pace.c \
    src/runtime/sources/sampler/pace.h \
    src/runtime/sources/sampler/plan.c \
    src/runtime/sources/sampler/plan.h \
    src/runtime/sources/sampler/sample_rows.c \
    src/runtime/sources/sampler/sample_rows.h \
    src/runtime/sources/sampler/sampler.c \
    src/runtime/sources/sampler/sampler.h \
    src/runtime/sources/sampler/silences.c \
    src/runtime/sources/sampler/silences.h \
    src/runtime/sources/sampler/stacks.c \
    src/runtime/sources/sampler/stacks.h \
    src/runtime/sources/sampler/strangers.c \
    src/runtime/sources/sampler/strangers.h \
    src/runtime/sources/sampler/trigger.c \
    src/runtime/sources/sampler/trigger.h \
    src/runtime/sources/trace/chunks.c \
    src/runtime/sources/trace/chunks.h \
    src/runtime/sources/trace/trace.c \
    src/runtime/sources/trace/trace.h \
    src/runtime/sources/trace/trace_files.c \
    src/runtime/sources/trace/trace_files.h \
    src/runtime/sources/waits/blocked.c \
    src/runtime/sources/waits/blocked.h \
    src/runtime/sources/waits/instances.c \
    src/runtime/sources/waits/instances.h \
    src/runtime/sources/waits/waits.c

runtime_assembly = \
    src/runtime/assembly/commands.c \
    src/runtime/assembly/commands.h \
    src/runtime/assembly/duties.c \
    src/runtime/assembly/duties.h \
    src/runtime/assembly/ending.c \
    src/runtime/assembly/ending.h \
    src/runtime/assembly/exits.c \
    src/runtime/assembly/exits.h \
    src/runtime/assembly/forks.c \
    src/runtime/assembly/forks.h \
    src/runtime/assembly/interpose.c \
    src/runtime/assembly/interpose.h \
    src/runtime/assembly/keeper.c \
    src/runtime/assembly/keeper.h \
    src/runtime/assembly/mpi_span.c \
    src/runtime/assembly/mpi_span.h \
    src/runtime/assembly/output/call_rows.c \
    src/runtime/assembly/output/call_rows.h \
    src/runtime/assembly/output/capture.c \
    src/runtime/assembly/output/capture.h \
    src/runtime/assembly/output/output.c \
    src/runtime/assembly/output/output.h \
    src/runtime/assembly/output/process_rows.c \
    src/runtime/assembly/output/process_rows.h \
    src/runtime/assembly/output/region_rows.c \
    src/runtime/assembly/output/region_rows.h \
    src/runtime/assembly/output/ring.c \
    src/runtime/assembly/output/ring.h \
    src/runtime/assembly/output/slices.c \
    src/runtime/assembly/output/slices.h \
    src/runtime/assembly/sources.c \
    src/runtime/assembly/sources.h \
    src/runtime/assembly/startup.c \
    src/runtime/assembly/thread_starts.c

itt_sources = \
    src/itt/collector.c \
    src/itt/collector.h \
    src/itt/intel_library.c \
    src/itt/itt_handles.c \
    src/itt/itt_handles.h

noinst_LTLIBRARIES += libruntime.la
libruntime_la_SOURCES = $(runtime_base) $(runtime_core) $(runtime_data_sources) $(runtime_assembly) \
    $(itt_sources) $(pmpi_sources)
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
libhpcprof_threading_la_SOURCES = src/runtime/assembly/blocking_calls.c
libhpcprof_threading_la_LDFLAGS = $(runtime_ldflags)
libhpcprof_threading_la_LIBADD = $(runtime_libs)
