# One line for each program: tests/unit/test_NAME is built from test_NAME.c, and linked with cmocka,
# the reports, the format and src/common.
#
# A test of the runtime lists the files that it needs instead, in a _SOURCES line: the whole library
# would start profiling the test.

unit_tests =
unit_tests += tests/unit/test_fold
unit_tests += tests/unit/test_quantity
unit_tests += tests/unit/test_secrets
unit_tests += tests/unit/test_table
unit_tests += tests/unit/test_text

unit_tests += tests/unit/test_index
tests_unit_test_index_SOURCES = tests/unit/test_index.c src/runtime/base/index.c src/runtime/base/arena.c

unit_tests += tests/unit/test_sources
tests_unit_test_sources_SOURCES = tests/unit/test_sources.c $(runtime_core) $(runtime_base)
tests_unit_test_sources_CPPFLAGS = $(unit_cppflags)
tests_unit_test_sources_LDADD = libformat.la libcommon.la $(ZSTD_LIBS) $(CMOCKA_LIBS)

# ---- The format, on random records

random_records = tests/unit/records.c

unit_tests += tests/unit/test_addresses
tests_unit_test_addresses_SOURCES = tests/unit/test_addresses.c $(random_records)

unit_tests += tests/unit/test_format
tests_unit_test_format_SOURCES = tests/unit/test_format.c $(random_records)

unit_tests += tests/unit/test_shrink
tests_unit_test_shrink_SOURCES = tests/unit/test_shrink.c $(random_records)

unit_tests += tests/unit/test_subtraction
tests_unit_test_subtraction_SOURCES = tests/unit/test_subtraction.c $(random_records)

# src/format is built again, with a list that has one more table.
with_new_table = -iquote $(top_srcdir)/tests/unit/new_table
unit_tests += tests/unit/test_new_table
tests_unit_test_new_table_SOURCES = tests/unit/test_new_table.c $(random_records) \
    tests/unit/new_table/src/format/tables/list.h $(libformat_la_SOURCES)
tests_unit_test_new_table_CPPFLAGS = $(with_new_table) $(unit_cppflags)
tests_unit_test_new_table_LDADD = libcommon.la $(ZSTD_LIBS) $(CMOCKA_LIBS)
tidy/tests/unit/test_new_table.c.ok: CMOCKA_CPPFLAGS += $(with_new_table)

# ---- The reports, on synthetic runs

synthetic_runs = tests/unit/synthetic_run.c

unit_tests += tests/unit/test_findings
tests_unit_test_findings_SOURCES = tests/unit/test_findings.c $(synthetic_runs)

unit_tests += tests/unit/test_new_view
tests_unit_test_new_view_SOURCES = tests/unit/test_new_view.c $(synthetic_runs)

unit_tests += tests/unit/test_views
tests_unit_test_views_SOURCES = tests/unit/test_views.c $(synthetic_runs)

unit_tests += tests/unit/test_waits
tests_unit_test_waits_SOURCES = tests/unit/test_waits.c $(synthetic_runs)

# ---- The unwinder, on a synthetic process. Either processor's decoder is tested on any host.

dry_run_sources = tests/unit/synthetic_process.c src/runtime/base/unwind/dry_run.c \
    src/runtime/base/unwind/instructions_x86.c src/runtime/base/unwind/instructions_aarch64.c

unit_tests += tests/unit/test_cfi
tests_unit_test_cfi_SOURCES = tests/unit/test_cfi.c tests/unit/synthetic_process.c src/runtime/base/unwind/cfi.c

unit_tests += tests/unit/test_unwind
tests_unit_test_unwind_SOURCES = tests/unit/test_unwind.c $(dry_run_sources) \
    src/runtime/base/unwind/cfi.c src/runtime/base/unwind/unwind.c

unit_tests += tests/unit/test_dry_run_x86
tests_unit_test_dry_run_x86_SOURCES = tests/unit/test_dry_run_x86.c $(dry_run_sources)
tests_unit_test_dry_run_x86_CPPFLAGS = $(unit_cppflags) -DUNWIND_X86_64

unit_tests += tests/unit/test_dry_run_aarch64
tests_unit_test_dry_run_aarch64_SOURCES = tests/unit/test_dry_run_aarch64.c $(dry_run_sources)
tests_unit_test_dry_run_aarch64_CPPFLAGS = $(unit_cppflags) -DUNWIND_AARCH64

# ---- What they share

if HAVE_CMOCKA
check_PROGRAMS = $(unit_tests)
endif
TESTS = $(check_PROGRAMS)
EXTRA_DIST += $(srcdir)/tests/unit/*.h

# Automake's default, for any program without an _LDADD of its own.
LDADD = $(reports_libs) $(CMOCKA_LIBS)

# Not added to AM_CPPFLAGS, since they are made from it.
unit_cppflags = $(reports_cppflags) $(CMOCKA_CPPFLAGS)
tests/unit/%.o: AM_CFLAGS += $(unit_cppflags)
