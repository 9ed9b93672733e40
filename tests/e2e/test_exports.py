"""Traces for Perfetto and for OTF2's viewers."""

import collections
import json
import re
import shutil

import pytest

from harness import Job, close_to
from wall_time import timed

RANKS = 3
STEPS = 20


@pytest.fixture(scope="module")
def traced(build, tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("traced"))
    job.profile("--trace", build("traced.c"), "compute", ranks=RANKS)
    job.report("merge", job.results, "--remove-rank-files")
    return job


def perfetto(job, *options):
    text = job.report("export", job.results, "--format", "perfetto", *options).out
    return json.loads(text)["traceEvents"]


def assert_nested(events):
    """The format's one rule for complete events: on a thread they nest or are apart."""
    ends = collections.defaultdict(list)
    spans = [(event["tid"], round(event["ts"] * 1000), round(event["dur"] * 1000))
             for event in events if event["ph"] == "X"]
    for thread, start, length in sorted(spans, key=lambda span: (span[1], -span[2])):
        while ends[thread] and ends[thread][-1] <= start:
            ends[thread].pop()
        assert not ends[thread] or start + length <= ends[thread][-1]
        ends[thread].append(start + length)


def test_perfetto(traced):
    events = perfetto(traced)
    assert all({"ph", "pid", "tid", "name"} <= set(event) for event in events)
    assert_nested(events)
    named = collections.defaultdict(list)
    for event in events:
        named[event["name"]].append(event)
    assert len(named["process_name"]) == len(named["halfway"]) == RANKS
    assert {event["tid"] for event in events} == {event["tid"] for event in named["thread_name"]}
    assert collections.Counter(event["name"] for event in events if event.get("cat") == "mpi") == (
        traced.view("mpi").column("function", "calls"))
    for row in traced.view("regions").rows[1:]:
        assert len(named[row["name"]]) == row["calls"]
        assert sum(event.get("dur", 0) for event in named[row["name"]]) / 1e6 == close_to(
            row["time_s"], 0.01)
    helpers = {event["tid"] for event in named["thread_name"] if event["args"]["name"] == "helper"}
    assert {event["tid"] for event in named["sub-task"]} == helpers
    assert named["paused by MPI_Pcontrol"]
    assert named["MPI_Isend"][0]["args"] == {"bytes_sent": 128, "bytes_received": 0, "peer": 1}


@pytest.mark.wall_time
def test_a_pause_has_its_length(job, build):
    ran = job.profile("--trace", build("traced.c"), "compute", ranks=RANKS)
    pauses = [event for event in perfetto(job) if event["name"] == "paused by MPI_Pcontrol"]
    with timed():
        assert pauses[0]["dur"] / 1e6 == close_to(ran.truth("paused"))


def test_ranks_share_one_time_axis(traced):
    calls = [event for event in perfetto(traced) if event["name"] == "MPI_Barrier"]
    assert max(call["ts"] for call in calls) <= min(call["ts"] + call["dur"] for call in calls) + 20


def test_selected_ranks(traced):
    assert {event["pid"] for event in perfetto(traced, "--ranks", 1)} == {2}


@pytest.mark.parametrize("selection", [(), ("--ranks", "1")])
def test_otf2(traced, tmp_path, selection):
    if not shutil.which("otf2-print"):
        pytest.skip("otf2-print is not installed")
    export = ("export", traced.results, "--format", "otf2", "-o", tmp_path / "otf2", *selection)
    if "built without" in traced.report(*export, status=None).err:
        pytest.skip("built without OTF2")
    printed = traced.run("otf2-print", "-Werror", "--show-all", tmp_path / "otf2/traces.otf2")
    assert not printed.err and "INVALID" not in printed.out
    assert collections.Counter(re.findall(r'^ENTER .*Region: "(MPI_\w+)"', printed.out, re.M)) == (
        traced.view("mpi", *selection).column("function", "calls"))
    ranks = 1 if selection else RANKS
    for pattern in (r"MPI_SEND .*Tag: 5, Length: 128", r"MPI_RECV .*Tag: 5, Length: 128",
                    r"MPI_COLLECTIVE_END .*ALLREDUCE.*Sent: 16", r"MPI_COLLECTIVE_END .*BCAST"):
        assert len(re.findall(pattern, printed.out)) == STEPS * ranks, pattern
    assert "already holds" in traced.report(*export, status=2).err


def test_a_run_without_a_trace_says_so(job):
    job.profile("true")
    assert "--trace" in job.report("export", job.results, "--format", "perfetto", status=1).err
    assert "folded, perfetto, otf2" in job.report("export", job.results, status=2).err
