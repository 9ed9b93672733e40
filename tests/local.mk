EXTRA_DIST += tests/toolchain.py tests/workloads.py tests/papi_support.py tests/wall_time.py \
    tests/lint/includes.py tests/e2e tests/fixtures \
    $(srcdir)/tests/bench/*.py $(srcdir)/tests/bench/*.[ch] $(srcdir)/tests/bench/*.f90 \
    .clang-format .clang-tidy .flake8 .eslintrc.json

include tests/unit/local.mk

noinst_PROGRAMS += tests/bench/clone-ranks
tests_bench_clone_ranks_SOURCES = tests/bench/clone-ranks.c
tests_bench_clone_ranks_CPPFLAGS = $(reports_cppflags)
tests_bench_clone_ranks_LDADD = $(reports_libs)

# ---- The fuzzer, for a build by clang with the sanitizers; `./dev sanitize` makes one

EXTRA_PROGRAMS = tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/commands.c tests/fuzz/mutator.c
tests_fuzz_fuzzer_CPPFLAGS = $(reports_cppflags)
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer -Wl,--wrap=exit
tests_fuzz_fuzzer_LDADD = $(reports_libs)

# A refusal frees nothing, so leaks are not looked for, and a long run starts afresh now and then.
fuzz_length = $(if $(FUZZ_SECONDS),-fork=1 -ignore_timeouts=0 -ignore_ooms=0 -max_total_time=$(FUZZ_SECONDS),-seed=1 -runs=2000)

fuzz: tests/fuzz/fuzzer
	$(if $(FUZZ_SECONDS),,rm -rf fuzzing &&) $(MKDIR_P) fuzzing/corpus
	cd fuzzing && ASAN_OPTIONS=detect_leaks=0 ../tests/fuzz/fuzzer $(fuzz_length) -max_len=65536 \
	    -timeout=20 -rss_limit_mb=4096 -close_fd_mask=3 -verbosity=0 corpus '$(abs_srcdir)'/tests/fixtures/v*/ \
	    > log 2>&1 || { tail -n 80 log; exit 1; }

# ---- End-to-end tests and benchmarks, which use an installed tree that has been moved

with_stage = HPCPROF_BUILD='$(abs_builddir)' HPCPROF_PREFIX='$(abs_builddir)/stage$(prefix)' \
    PYTHONPATH='$(abs_srcdir)/tests' PYTHONDONTWRITEBYTECODE=1

stage: all
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_builddir)/stage' >/dev/null 2>&1

check-local: check-TESTS
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) end-to-end

end-to-end: stage
	$(with_stage) $(PYTHON) -m pytest -q -rs -p no:cacheprovider '$(abs_srcdir)/tests/e2e' $(PYTEST_FLAGS)

bench: stage
	cd '$(or $(BENCH_DIRECTORY),.)' && $(with_stage) $(PYTHON) '$(abs_srcdir)/tests/bench' $(BENCH_FLAGS)

clean-local:
	rm -rf stage tidy fuzzing

# ---- Formatting and linters

lint_folders = src pmpi reports examples tests
lint_files = $(shell cd $(srcdir) && find $(lint_folders) -name '*.[ch]' -o -name '*.cpp')
tidy_stamps = $(patsubst %,tidy/%.ok,$(filter %.c %.cpp,$(lint_files)))

tidy/%.ok: % .clang-tidy $(filter %.h,$(lint_files))
	$(AM_V_at)$(MKDIR_P) $(@D) && clang-tidy --quiet $< -- $(unit_cppflags) $(PAPI_CPPFLAGS) \
	    $(MPI_CPPFLAGS) $(itt_cppflags) -DBIN_TO_LIBRARIES='""' -DHPCREPORT_NAME='""' $(HWLOC_CPPFLAGS) -fopenmp -DWITH_SDE -DOMPI_SKIP_MPICXX \
	    > $@.log 2>&1 && touch $@ || { cat $@.log; exit 1; }

# The runtime has code for each processor.
aarch64_stamps = $(patsubst %,tidy/%.aarch64.o,$(filter src/runtime/%.c,$(lint_files)))

tidy/%.aarch64.o: % $(filter %.h,$(lint_files))
	$(AM_V_at)$(MKDIR_P) $(@D) && aarch64-linux-gnu-gcc $(AM_CPPFLAGS) -idirafter /usr/include $(AM_CFLAGS) -c $< -o $@

lint-includes:
	$(PYTHON) $(srcdir)/tests/lint/includes.py $(srcdir)

lint: lint-includes $(tidy_stamps) $(aarch64_stamps) reports/html/page.js
	NODE_PATH=/usr/share/nodejs eslint --no-eslintrc -c $(srcdir)/.eslintrc.json --stdin < reports/html/page.js
	cd $(srcdir) && clang-format --dry-run -Werror $(lint_files)
	cd $(srcdir) && shellcheck -s bash dev share/*.bash tests/e2e/programs/*.sh tests/fixtures/*.sh \
	    $(wildcard $(abs_srcdir)/.ci/run)
	cd $(srcdir) && flake8 examples tests
	cd $(srcdir) && mypy --strict --ignore-missing-imports --cache-dir=/dev/null examples/*.py tests/lint/*.py
	$(MKDIR_P) tidy && $(MPIFC) -fsyntax-only -std=f2018 -Wall -Wextra -Werror -Jtidy \
	    $(srcdir)/src/itt/include/hpcprof.f90 $(srcdir)/examples/*.f90 $(srcdir)/tests/bench/*.f90

.PHONY: end-to-end fuzz stage bench lint lint-includes
