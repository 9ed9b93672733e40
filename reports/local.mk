reports_cppflags = $(AM_CPPFLAGS) $(JANSSON_CPPFLAGS) $(ELFUTILS_CPPFLAGS) $(LIBIBERTY_CPPFLAGS) \
    $(OTF2_CPPFLAGS)
reports_libs = libreports.la libformat.la libcommon.la \
    $(ZSTD_LIBS) $(JANSSON_LIBS) $(ELFUTILS_LIBS) $(LIBIBERTY_LIBS) $(OTF2_LIBS) -lm

noinst_LTLIBRARIES += libreports.la
libreports_la_SOURCES = \
    reports/analysis/analysis.c \
    reports/analysis/analysis.h \
    reports/analysis/books.c \
    reports/analysis/books.h \
    reports/analysis/common_notes.c \
    reports/analysis/common_notes.h \
    reports/analysis/coverage.c \
    reports/analysis/coverage.h \
    reports/analysis/fates.c \
    reports/analysis/fates.h \
    reports/analysis/finder.c \
    reports/analysis/finder.h \
    reports/analysis/page_part.h \
    reports/analysis/selection.c \
    reports/analysis/selection.h \
    reports/analysis/sheet.c \
    reports/analysis/sheet.h \
    reports/analysis/view.h \
    reports/analysis/worker.c \
    reports/analysis/worker.h \
    reports/base/amounts.c \
    reports/base/amounts.h \
    reports/base/file_content.c \
    reports/base/file_content.h \
    reports/base/intern.c \
    reports/base/intern.h \
    reports/base/map.c \
    reports/base/map.h \
    reports/base/memory.h \
    reports/base/notes.c \
    reports/base/notes.h \
    reports/base/output_file.c \
    reports/base/output_file.h \
    reports/base/parallel.c \
    reports/base/parallel.h \
    reports/base/rank_set.c \
    reports/base/rank_set.h \
    reports/base/status.c \
    reports/base/status.h \
    reports/commands/arguments.c \
    reports/commands/arguments.h \
    reports/commands/commands.h \
    reports/commands/control.c \
    reports/commands/diff.c \
    reports/commands/export.c \
    reports/commands/html.c \
    reports/commands/list.c \
    reports/commands/longest_time.c \
    reports/commands/longest_time.h \
    reports/commands/merge.c \
    reports/commands/scaling.c \
    reports/commands/show_view.c \
    reports/export/export.h \
    reports/export/folded.c \
    reports/export/otf2.c \
    reports/export/otf2_archive.h \
    reports/export/otf2_definitions.c \
    reports/export/perfetto.c \
    reports/fold/fold.c \
    reports/fold/fold.h \
    reports/fold/keys.c \
    reports/fold/keys.h \
    reports/fold/profile.c \
    reports/fold/profile.h \
    reports/fold/query.h \
    reports/fold/stacks.c \
    reports/fold/stacks.h \
    reports/fold/window.c \
    reports/fold/window.h \
    reports/html/page.c \
    reports/html/page.h \
    reports/html/parts.c \
    reports/html/parts.h \
    reports/html/report.c \
    reports/html/report.h \
    reports/html/timeline.c \
    reports/html/timeline.h \
    reports/load/catalogue.c \
    reports/load/catalogue.h \
    reports/load/folders.c \
    reports/load/folders.h \
    reports/load/liveness.c \
    reports/load/liveness.h \
    reports/load/pieces.c \
    reports/load/pieces.h \
    reports/load/run.c \
    reports/load/run.h \
    reports/load/source.c \
    reports/load/source.h \
    reports/merge/destination.c \
    reports/merge/destination.h \
    reports/merge/merged_file.c \
    reports/merge/merged_file.h \
    reports/merge/removal.c \
    reports/merge/removal.h \
    reports/render/csv.c \
    reports/render/json.c \
    reports/render/json.h \
    reports/render/overview.c \
    reports/render/overview.h \
    reports/render/render.c \
    reports/render/render.h \
    reports/render/terminal.c \
    reports/render/terminal.h \
    reports/render/text.c \
    reports/symbols/attributes.h \
    reports/symbols/binary.c \
    reports/symbols/binary.h \
    reports/symbols/debug_functions.c \
    reports/symbols/debug_functions.h \
    reports/symbols/debug_info.c \
    reports/symbols/debug_info.h \
    reports/symbols/debug_sections.c \
    reports/symbols/debug_sections.h \
    reports/symbols/debug_units.c \
    reports/symbols/debug_units.h \
    reports/symbols/demangle.c \
    reports/symbols/demangle.h \
    reports/symbols/function_names.c \
    reports/symbols/function_names.h \
    reports/symbols/namesakes.c \
    reports/symbols/namesakes.h \
    reports/symbols/ranges.c \
    reports/symbols/ranges.h \
    reports/symbols/references.c \
    reports/symbols/references.h \
    reports/symbols/split_dwarf.c \
    reports/symbols/split_dwarf.h \
    reports/symbols/symbol_table.c \
    reports/symbols/symbol_table.h \
    reports/symbols/symbols.c \
    reports/symbols/symbols.h \
    reports/table/table.c \
    reports/table/table.h \
    reports/team/team.c \
    reports/team/team.h \
    reports/team/transport.h \
    reports/trace/clocks.c \
    reports/trace/clocks.h \
    reports/trace/walk.c \
    reports/trace/walk.h \
    reports/views/all_views.c \
    reports/views/all_views.h \
    reports/views/callgraph.c \
    reports/views/concurrency.c \
    reports/views/counters.c \
    reports/views/effort.c \
    reports/views/findings.c \
    reports/views/formula.c \
    reports/views/formula.h \
    reports/views/heat.c \
    reports/views/hosts.c \
    reports/views/hotspots.c \
    reports/views/imbalance.c \
    reports/views/io.c \
    reports/views/locks.c \
    reports/views/machine.c \
    reports/views/machine.h \
    reports/views/matrix.c \
    reports/views/metrics.c \
    reports/views/mpi.c \
    reports/views/openmp.c \
    reports/views/outcome.c \
    reports/views/placement.c \
    reports/views/position_groups.c \
    reports/views/position_groups.h \
    reports/views/position_notes.c \
    reports/views/position_notes.h \
    reports/views/positions.c \
    reports/views/positions.h \
    reports/views/ranks.c \
    reports/views/regions.c \
    reports/views/samples.c \
    reports/views/samples.h \
    reports/views/slowest.c \
    reports/views/slowest.h \
    reports/views/status_view.c \
    reports/views/summary.c \
    reports/views/threading.c \
    reports/views/threading.h \
    reports/views/topology.c \
    reports/views/tree.c \
    reports/views/tree.h \
    reports/views/waits.c \
    reports/waits/causes.c \
    reports/waits/causes.h \
    reports/waits/collectives.c \
    reports/waits/estimate.c \
    reports/waits/estimate.h \
    reports/waits/evidence.c \
    reports/waits/evidence.h \
    reports/waits/messages.c \
    reports/waits/waits.h
nodist_libreports_la_SOURCES = reports/html/assets.c
libreports_la_CPPFLAGS = $(reports_cppflags)
libreports_la_LDFLAGS = -static

bin_PROGRAMS += hpcreport
hpcreport_SOURCES = reports/main.c
hpcreport_CPPFLAGS = $(reports_cppflags)
hpcreport_LDADD = $(reports_libs)

# Opened only under a launcher, so that plain hpcreport needs no MPI.
pkglib_LTLIBRARIES += hpcreport-mpi.la
hpcreport_mpi_la_SOURCES = reports/mpi/transport.c
hpcreport_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
hpcreport_mpi_la_LDFLAGS = -module -avoid-version
hpcreport_mpi_la_LIBADD = $(MPI_LIBS)

# The page's script is its files in this order, in one scope.
page_scripts = \
    reports/html/assets/dom.js \
    reports/html/assets/values.js \
    reports/html/assets/table.js \
    reports/html/assets/canvas.js \
    reports/html/assets/ranks.js \
    reports/html/assets/flame.js \
    reports/html/assets/timeline.js \
    reports/html/assets/topology.js \
    reports/html/assets/overview.js \
    reports/html/assets/layout.js \
    reports/html/assets/report.js \
    reports/html/assets/plots.js \
    reports/html/assets/comparison.js \
    reports/html/assets/main.js
page_style = reports/html/assets/page.css
EXTRA_DIST += $(page_scripts) $(page_style)
CLEANFILES += reports/html/page.js reports/html/assets.c

reports/html/page.js: $(page_scripts)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $^ > $@

as_c_text = echo 'const unsigned char $(1)[] = {' && od -An -v -tu1 $(2) | sed 's/[0-9]\{1,\}/&,/g' && echo '0};'
reports/html/assets.c: $(page_style) reports/html/page.js
	$(AM_V_GEN){ $(call as_c_text,page_style,$<) && $(call as_c_text,page_script,reports/html/page.js); } > $@
