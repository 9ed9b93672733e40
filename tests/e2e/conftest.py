import functools
import os
from pathlib import Path

import pytest

from harness import Job
from toolchain import ITT_FLAGS, compile_program

PROGRAMS = Path(__file__).parent / "programs"
# Multiplies the rounds of the tests that repeat, for a long check before a release.
ROUNDS_SCALE = int(os.environ.get("HPCPROF_TEST_ROUNDS", "1"))


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Compiles a program of programs/, once for each set of flags."""

    @functools.lru_cache(maxsize=None)
    def compiled(source, *flags, name=None, compiler=None, itt=tuple(ITT_FLAGS)):
        target = tmp_path_factory.mktemp("program") / (name or Path(source).stem)
        return compile_program(PROGRAMS / source, target, *flags, *itt, compiler=compiler)

    return compiled


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


@pytest.fixture
def two_cores():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs a core for each of two ranks")
