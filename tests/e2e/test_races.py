"""The runtime's threads against each other. `./dev sanitize` runs this under ThreadSanitizer."""

import platform

import pytest

from conftest import PROGRAMS
from toolchain import CONFIG, HPCPROF

ONLY_RACES = ("detect_deadlocks=0 report_mutex_bugs=0 report_thread_leaks=0 "
              "report_destroy_locked=0 "
              f"suppressions={PROGRAMS / 'races.suppressions'}")
SANITIZER = [flag for flag in CONFIG["cflags"].split() if flag == "-fsanitize=thread"]
# ThreadSanitizer does not know the wider address randomisation of recent kernels.
FIXED_ADDRESSES = ["setarch", platform.machine(), "-R"] * bool(SANITIZER)


@pytest.mark.parametrize("options", [(), ("--trace", "--ring-buffer", 0.2),
                                     ("--collect", "threading")], ids=str)
def test_threads_against_snapshots(job, build, options):
    ran = job.run(*job.launcher(1), "--bind-to", "none", *FIXED_ADDRESSES, HPCPROF,
                  "--checkpoint-interval", 0.001, *options, build("races.c", *SANITIZER),
                  env={"TSAN_OPTIONS": ONLY_RACES})
    assert "ThreadSanitizer" not in ran.err
    assert job.view("regions").one(region="even")["calls"] > 0
