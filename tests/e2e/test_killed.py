"""A killed job reads as killed, before all else."""

import os
import signal
import time

import pytest

from conftest import PROGRAMS
from harness import Table, line_of, wait_until
from test_live import Running
from toolchain import CONFIG, HPCPROF


@pytest.fixture
def live(build):
    return build("live.c")


def opening_of(job):
    return " ".join(job.report("merge", job.results).out.split("\n\n")[0].split())


def assert_reads_as_killed(job):
    """Returns the summary's opening as one line."""
    text = opening_of(job)
    assert text.startswith("The job was killed")
    for path in (job.results, job.only_run() / "merged.hpcprof"):
        summary = job.view("summary", path=path)
        assert not summary.one()["complete"] and summary.notes[0].startswith("The job was killed")
    assert "The job was killed" in (job.only_run() / "report.html").read_text()
    return text


def is_gone(pid):
    try:
        with open(f"/proc/{pid}/stat", encoding="utf-8") as stat:
            return ") Z" in stat.read()
    except OSError:
        return True


@pytest.mark.parametrize("victims, number", [("ranks", signal.SIGKILL), ("ranks", signal.SIGTERM),
                                             ("launcher", signal.SIGKILL)])
def test_a_hung_job(job, live, victims, number):
    with Running(job, live, "deadlock", ranks=3) as running:
        time.sleep(0.2)
        job.run(HPCPROF, "--command", "status")
        assert job.report("merge", job.results).out.startswith("The job is still running")
        assert not job.view("summary", path=job.only_run() / "merged.hpcprof").says("was killed")
        running.kill(number, running.pids if victims == "ranks" else [running.process.pid])
        wait_until(lambda: all(map(is_gone, running.pids)))
    opening = assert_reads_as_killed(job)
    assert ("Rank 0: last seen in MPI_Recv from rank 1, tag 0, at " +
            line_of(PROGRAMS / "live.c", "hangs receiving")) in opening
    assert "Ranks 1-2: last seen in MPI_Barrier" in opening
    assert job.view("status").column("ranks", "state") == {"0": "killed", "1-2": "killed"}


def kill_when(job, ready, *command):
    process = job.start(HPCPROF, *command)
    try:
        wait_until(ready)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
    job.finish(process, status=-signal.SIGKILL)


def recorded(job, view, **wanted):
    shown = job.report(view, job.results, "--format", "json", status=None)
    return Table(shown.out).where(**wanted) if shown.status == 0 else []


@pytest.mark.parametrize("options", [(), ("--collect", "counting")], ids=str)
def test_a_serial_program_keeps_its_last_checkpoint(job, build, options):
    sampling = build("sampling.c", "-fomit-frame-pointer", compiler=CONFIG["cc"])
    kill_when(job, lambda: any(row["collected_mean_s"] > 1 for row in recorded(job, "summary")),
              *options, sampling, "split", 600)
    assert "Rank 0: last seen outside MPI" in assert_reads_as_killed(job)
    assert job.view("status").one()["state"] == "killed"
    assert options or job.view("hotspots").rows[0]["function"] == "sixty"


def test_a_program_that_only_sleeps(job):
    kill_when(job, lambda: recorded(job, "summary"), "sleep", 600)
    assert_reads_as_killed(job)


def test_a_script_whose_first_step_had_finished(job, build):
    sampling = build("sampling.c", "-fomit-frame-pointer", compiler=CONFIG["cc"])
    kill_when(job, (job.folder / "stepped").exists,
              "sh", "-c", f"{sampling} split 0.1; touch stepped; sleep 600; true")
    assert_reads_as_killed(job)


def test_an_aborted_job(job, build):
    job.profile(build("lifecycle.c"), "aborts", ranks=2, status=5)
    opening = opening_of(job)
    assert opening.startswith("The job was aborted") and "Rank 0: aborted" in opening


def test_a_kill_after_the_span_leaves_the_figures_whole(job, build):
    edges = build("edges.c")
    for command in ([edges, "dies_after_finalize"], ["sh", "-c", f"{edges} nothing; kill $$"]):
        job.profile(*command, ranks=1, status=None)
        assert opening_of(job).startswith("The job was killed once its measured span had ended")
        assert job.summary()["complete"]


def test_a_rank_that_overflows_its_stack(job, build):
    job.profile(build("edges.c"), "overflows", ranks=1, status=None)
    assert "Rank 0: last seen outside MPI" in assert_reads_as_killed(job)
    assert job.view("ranks").one()["ended"] == "signal"
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == 1


def test_the_rank_that_brought_the_others_down_is_named(job, build):
    job.profile(build("edges.c"), "leaves_early", ranks=2, status=None)
    assert "Rank 1: exited without MPI_Finalize" in opening_of(job)


def test_a_script_that_dismisses_its_helper_has_finished(job, build):
    sampling = build("sampling.c", "-fomit-frame-pointer", compiler=CONFIG["cc"])
    job.profile("sh", "-c", f"{sampling} split 600 & sleep 0.3; kill $!; wait; true")
    assert job.summary()["complete"] and not job.view("summary").says("killed")
