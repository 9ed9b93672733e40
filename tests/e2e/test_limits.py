"""Time slices, the data limit and the ring buffer."""

import json
import signal
import time

import pytest

from harness import close_to
from test_live import Running
from toolchain import HPCPROF
from wall_time import timed


@pytest.fixture
def live(build):
    return build("live.c")


def bytes_on_disk(job):
    sizes = []
    for path in job.results.glob("*/*rank-*"):
        try:
            sizes.append(path.stat().st_size)
        except FileNotFoundError:
            pass
    return sum(sizes)


def events(job):
    document = json.loads(job.report("export", job.results, "--format", "perfetto").out)
    return [event for event in document["traceEvents"] if event["ph"] == "X"]


@pytest.mark.wall_time
def test_a_window_of_time(job, live):
    job.profile("--trace", live, "phases", ranks=1)
    (late,) = [event["ts"] / 1e6 for event in events(job) if event["name"] == "late"]
    window = ("--from", late - 0.25, "--to", late + 0.75)
    times = job.view("regions", *window).column("name", "time_s")
    with timed():
        assert [times[name] for name in ("whole", "early", "late")] == [
            close_to(truth, 0.02, 0.04) for truth in (1, 0.25, 0.75)]
        assert job.summary(*window)["collected_mean_s"] == close_to(1)
    halves = [job.view("mpi", option, late).one(function="MPI_Barrier")["calls"]
              for option in ("--to", "--from")]
    assert sum(halves) == pytest.approx(job.view("mpi").one(function="MPI_Barrier")["calls"], abs=2)
    assert "whole" in job.report("summary", job.results, *window).out
    assert "does not take --from" in job.report("hotspots", job.results, *window, status=2).err
    assert "lies outside" in job.report("summary", job.results, "--from", 99, status=2).err


def test_the_trace_stops_at_the_limit_and_totals_go_on(job, live):
    process = job.start(*job.launcher(2), HPCPROF, "--trace", "-data-limit=0.5", live, "chatter",
                        400000)
    most = 0
    while process.poll() is None:
        most = max(most, bytes_on_disk(job))
        time.sleep(0.02)
    job.finish(process)
    assert 200000 < max(most, bytes_on_disk(job)) <= 500000
    calls = job.view("mpi")
    assert calls.one(function="MPI_Allreduce")["calls"] == 800000
    assert calls.says("stopped at the data limit")
    assert "MPI_Comm_rank" in {event["name"] for event in events(job)}


@pytest.mark.wall_time
def test_keys_fold_where_totals_do_not_fit(job, live):
    ran = job.profile("--data-limit", 0.02, live, "many_regions", ranks=1)
    regions = job.view("regions")
    assert bytes_on_disk(job) <= 20000 and regions.says("folded into (other)")
    with timed():
        assert regions.one(name="heavy")["time_s"] == close_to(0.3, 0.1)
    assert sum(row["calls"] for row in regions.rows) == 4002
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == 4000 + ran.truth("heavy")


def test_a_trace_shows_a_folded_region_once(job, live):
    job.profile("--trace", "--data-limit", 0.04, live, "many_regions", ranks=1)
    assert job.view("regions").says("folded into (other)")
    folded = [(event["ts"], event["dur"]) for event in events(job)
              if (event["cat"], event["name"]) == ("task", "(other)")]
    assert folded and len(set(folded)) == len(folded)


@pytest.mark.wall_time
def test_a_ring_buffer_keeps_the_end(job, live):
    ran = job.profile("-ring-buffer=1", "--trace", live, "phases", ranks=1)
    times = job.view("regions").column("name", "time_s")
    calls = job.view("mpi").one(function="MPI_Barrier")["calls"]
    traced = events(job)
    tasks = {event["name"]: event["dur"] / 1e6 for event in traced if event["cat"] == "task"}
    barriers = [event for event in traced if event["name"] == "MPI_Barrier"]
    with timed():
        assert times == {name: close_to(1, 0.1) for name in ("(all)", "whole", "late")}
        assert calls == pytest.approx(ran.truth("late") / 1.5, rel=0.15)
        assert sum(row["self_s"] for row in job.view("hotspots").rows) < 1.15
        assert tasks == {"whole": close_to(1, 0.1), "late": close_to(1, 0.1)}
        assert len(barriers) == pytest.approx(calls, abs=3)


@pytest.mark.wall_time
def test_a_ring_buffer_ends_at_a_stop(job, live):
    job.profile("--ring-buffer", 0.5, "--duration", 1.5, live, "phases", ranks=1)
    with timed():
        assert job.view("regions").column("name", "time_s") == {
            name: close_to(0.5, 0.1) for name in ("(all)", "whole", "early")}


@pytest.mark.wall_time
def test_a_ring_buffer_ends_at_a_kill(job, live):
    with Running(job, "--ring-buffer", 1, live, "steady") as running:
        time.sleep(2.5)
        running.kill(signal.SIGKILL, running.pids)
    with timed():
        assert job.view("regions").one(name="(all)")["time_mean_s"] == close_to(1, 0.1)


@pytest.mark.parametrize("words", ["-collect hotspots -data-limit=200 --",
                                   "-collect advanced-hotspots -ring-buffer=10 --"])
def test_vtunes_command_lines(job, live, words):
    job.profile(*words.split(), live, "vtune")
    assert job.summary()["samples"] > 0


def test_a_trace_takes_under_eight_bytes_an_event(job, live):
    job.profile("--trace", live, "chatter", 100000, ranks=2)
    assert sum(path.stat().st_size for path in job.results.glob("*/*.trace")) < 8 * 200000
