"""The suite's own rule for trying a test again, on small tests that count their runs."""
import sys
import textwrap
from pathlib import Path

import pytest

HERE = Path(__file__).parent
MARKED = "@pytest.mark.wall_time"
UNMARKED = ""
PASSED, FAILED, NOT_COLLECTED = 0, 1, 2  # pytest's exit statuses

SAMPLE = """
import sys
from pathlib import Path
import pytest
sys.path.append({here!r})
from harness import Job, Table
from wall_time import timed

{marker}
def test_sample():
    with open("runs", "a") as runs:
        runs.write("x")
    run = len(Path("runs").read_text())
{body}
"""
MISSES_ONCE = "with timed():\n    assert run > 1\n"


@pytest.mark.parametrize("marker, body, runs, status", [
    pytest.param(UNMARKED, "assert run > 1", 1, FAILED, id="unmarked inequality"),
    pytest.param(UNMARKED, "assert run == pytest.approx(2)", 1, FAILED, id="unmarked tolerance"),
    pytest.param(UNMARKED, "with timed():\n    pass", 1, FAILED, id="timed needs the marker"),
    pytest.param(MARKED, "with timed():\n    assert run == 1", 1, PASSED, id="no miss"),
    pytest.param(MARKED, MISSES_ONCE, 2, PASSED, id="one miss"),
    pytest.param(MARKED, "with timed():\n    assert run > 3", 3, FAILED, id="always misses"),
    pytest.param(MARKED, "assert run > 1", 1, FAILED, id="hard bound"),
    pytest.param(MARKED, MISSES_ONCE + "assert run > 1", 1, FAILED, id="hard bound after a miss"),
    pytest.param(MARKED, "with timed():\n    Job(Path()).run('test', run, '-gt', 1)", 1, FAILED,
                 id="exit status among timed figures"),
    pytest.param(MARKED, "with timed():\n    Table('{\"rows\": [], \"notes\": []}').one()", 1,
                 FAILED, id="missing row among timed figures"),
    pytest.param("@pytest.mark.walltime", "pass", 0, NOT_COLLECTED, id="misspelt marker"),
])
def test_how_often_a_test_runs(job, marker, body, runs, status):
    (job.folder / "runs").touch()
    (job.folder / "test_sample.py").write_text(
        SAMPLE.format(here=str(HERE), marker=marker, body=textwrap.indent(body, "    ")))
    job.run(sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-c", HERE / "pytest.ini",
            "--rootdir", ".", "--noconftest", "test_sample.py", env={"PYTEST_ADDOPTS": ""},
            status=status)
    assert len((job.folder / "runs").read_text()) == runs
