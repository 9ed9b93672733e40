EXTRA_DIST += tests/toolchain.py tests/workloads.py tests/papi_support.py tests/e2e tests/bench tests/fixtures .clang-format .clang-tidy .flake8

# ---- Unit tests

if HAVE_CMOCKA
check_PROGRAMS = tests/unit/test_format tests/unit/test_text tests/unit/test_fold tests/unit/test_index
endif
TESTS = $(check_PROGRAMS)

unit_cppflags = $(reports_cppflags) $(CMOCKA_CPPFLAGS)
unit_libs = $(reports_libs) $(CMOCKA_LIBS)

tests_unit_test_format_SOURCES = tests/unit/test_format.c tests/unit/unit.h
tests_unit_test_format_CPPFLAGS = $(unit_cppflags)
tests_unit_test_format_LDADD = $(unit_libs)
tests_unit_test_text_SOURCES = tests/unit/test_text.c
tests_unit_test_text_CPPFLAGS = $(unit_cppflags)
tests_unit_test_text_LDADD = $(unit_libs)
tests_unit_test_fold_SOURCES = tests/unit/test_fold.c
tests_unit_test_fold_CPPFLAGS = $(unit_cppflags)
tests_unit_test_fold_LDADD = $(unit_libs)
tests_unit_test_index_SOURCES = tests/unit/test_index.c src/runtime/base/index.c src/runtime/base/arena.c
tests_unit_test_index_CPPFLAGS = $(unit_cppflags)
tests_unit_test_index_LDADD = $(unit_libs)

noinst_PROGRAMS += tests/bench/clone-ranks
tests_bench_clone_ranks_SOURCES = tests/bench/clone-ranks.c
tests_bench_clone_ranks_CPPFLAGS = $(reports_cppflags)
tests_bench_clone_ranks_LDADD = $(reports_libs)

# ---- End-to-end tests and benchmarks, which use an installed tree that has been moved

with_stage = HPCPROF_BUILD='$(abs_builddir)' HPCPROF_PREFIX='$(abs_builddir)/stage$(prefix)' \
    PYTHONPATH='$(abs_srcdir)/tests' PYTHONDONTWRITEBYTECODE=1

stage: all
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_builddir)/stage' >/dev/null 2>&1

check-local: stage check-TESTS
	$(with_stage) $(PYTHON) -m pytest -q -rs -p no:cacheprovider '$(abs_srcdir)/tests/e2e' $(PYTEST_FLAGS)

bench: stage
	cd '$(or $(BENCH_DIRECTORY),.)' && $(with_stage) $(PYTHON) '$(abs_srcdir)/tests/bench' $(BENCH_FLAGS)

clean-local:
	rm -rf stage tidy

# ---- Formatting and linters

lint_folders = src pmpi reports examples tests
lint_files = $(shell cd $(srcdir) && find $(lint_folders) -name '*.[ch]' -o -name '*.cpp')
tidy_stamps = $(patsubst %,tidy/%.ok,$(filter %.c %.cpp,$(lint_files)))

tidy/%.ok: % .clang-tidy $(filter %.h,$(lint_files))
	$(AM_V_at)$(MKDIR_P) $(@D) && clang-tidy --quiet $< -- $(unit_cppflags) $(PAPI_CPPFLAGS) \
	    $(MPI_CPPFLAGS) $(itt_cppflags) -DBIN_TO_LIBRARIES='""' -DHPCREPORT_NAME='""' $(HWLOC_CPPFLAGS) -fopenmp -DWITH_SDE -DOMPI_SKIP_MPICXX \
	    > $@.log 2>&1 && touch $@ || { cat $@.log; exit 1; }

lint: $(tidy_stamps)
	cd $(srcdir) && clang-format --dry-run -Werror $(lint_files)
	cd $(srcdir) && shellcheck dev .ci/run
	cd $(srcdir) && flake8 examples tests
	cd $(srcdir) && mypy --strict --ignore-missing-imports --cache-dir=/dev/null examples/*.py
	$(MKDIR_P) tidy && $(MPIFC) -fsyntax-only -std=f2018 -Wall -Wextra -Werror -Jtidy \
	    $(srcdir)/src/itt/include/hpcprof.f90 $(srcdir)/examples/*.f90 $(srcdir)/tests/bench/*.f90

.PHONY: stage bench lint
