# One line for each program: tests/unit/test_NAME is built from test_NAME.c, and linked with cmocka,
# the reports, the format and src/common.
#
# The runtime's library would replace functions of the C library, so a test of the runtime lists the
# files that it needs instead, in a _SOURCES line.

unit_tests =
unit_tests += tests/unit/test_fold
unit_tests += tests/unit/test_format
unit_tests += tests/unit/test_quantity
unit_tests += tests/unit/test_secrets
unit_tests += tests/unit/test_text

unit_tests += tests/unit/test_index
tests_unit_test_index_SOURCES = tests/unit/test_index.c src/runtime/base/index.c src/runtime/base/arena.c

# ---- The unwinder, on a synthetic process. Either processor's decoder is tested on any host.

dry_run_sources = tests/unit/synthetic.c src/runtime/sampler/dry_run.c \
    src/runtime/sampler/instructions_x86.c src/runtime/sampler/instructions_aarch64.c

unit_tests += tests/unit/test_cfi
tests_unit_test_cfi_SOURCES = tests/unit/test_cfi.c tests/unit/synthetic.c src/runtime/sampler/cfi.c

unit_tests += tests/unit/test_unwind
tests_unit_test_unwind_SOURCES = tests/unit/test_unwind.c $(dry_run_sources) \
    src/runtime/sampler/cfi.c src/runtime/sampler/unwind.c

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
