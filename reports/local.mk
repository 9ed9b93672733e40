reports_cppflags = $(AM_CPPFLAGS) $(JANSSON_CPPFLAGS) $(ELFUTILS_CPPFLAGS) $(LIBIBERTY_CPPFLAGS)
reports_libs = libreports.la libformat.la libcommon.la \
    $(ZSTD_LIBS) $(JANSSON_LIBS) $(ELFUTILS_LIBS) $(LIBIBERTY_LIBS) -lm

noinst_LTLIBRARIES += libreports.la
libreports_la_SOURCES = \
    reports/base/intern.c \
    reports/base/intern.h \
    reports/base/map.c \
    reports/base/map.h \
    reports/base/memory.h \
    reports/base/notes.c \
    reports/base/notes.h \
    reports/base/output_file.c \
    reports/base/output_file.h \
    reports/base/rank_set.c \
    reports/base/rank_set.h \
    reports/base/status.c \
    reports/base/status.h \
    reports/commands/arguments.c \
    reports/commands/arguments.h \
    reports/commands/commands.h \
    reports/commands/list.c \
    reports/commands/merge.c \
    reports/commands/view.c \
    reports/fold/analysis.c \
    reports/fold/analysis.h \
    reports/fold/fold.c \
    reports/fold/fold.h \
    reports/fold/profile.c \
    reports/fold/profile.h \
    reports/fold/query.h \
    reports/fold/selection.c \
    reports/fold/selection.h \
    reports/fold/stacks.c \
    reports/fold/stacks.h \
    reports/load/folders.c \
    reports/load/folders.h \
    reports/load/run.c \
    reports/load/run.h \
    reports/load/source.c \
    reports/load/source.h \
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
    reports/symbols/binary.c \
    reports/symbols/binary.h \
    reports/symbols/debug_info.c \
    reports/symbols/debug_info.h \
    reports/symbols/function_names.c \
    reports/symbols/function_names.h \
    reports/symbols/ranges.c \
    reports/symbols/ranges.h \
    reports/symbols/symbols.c \
    reports/symbols/symbols.h \
    reports/table.c \
    reports/table.h \
    reports/views/callgraph.c \
    reports/views/counters.c \
    reports/views/hotspots.c \
    reports/views/imbalance.c \
    reports/views/matrix.c \
    reports/views/mpi.c \
    reports/views/notes.c \
    reports/views/ranks.c \
    reports/views/regions.c \
    reports/views/samples.c \
    reports/views/samples.h \
    reports/views/summary.c \
    reports/views/tree.c \
    reports/views/tree.h \
    reports/views/view.c \
    reports/views/view.h
libreports_la_CPPFLAGS = $(reports_cppflags)
libreports_la_LDFLAGS = -static

bin_PROGRAMS += hpcreport
hpcreport_SOURCES = reports/main.c
hpcreport_CPPFLAGS = $(reports_cppflags)
hpcreport_LDADD = $(reports_libs)
