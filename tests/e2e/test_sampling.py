"""Hotspots and call graphs against the CPU time that each function measured for itself."""

import os
import shutil

import pytest

from conftest import PROGRAMS, ROUNDS_SCALE
from harness import close_to, line_of
from toolchain import CONFIG, HPCPROF, output_of
from wall_time import timed

SHARES = ("sixty", "thirty", "ten")


@pytest.fixture
def sampling(build):
    return build("sampling.c", "-fomit-frame-pointer", compiler=CONFIG["cc"])


@pytest.fixture
def deny_perf(build):
    return build("deny_perf.c", compiler=CONFIG["cc"])


@pytest.fixture
def perf_events(job):
    if "by perf events" not in job.profile("--check").out:
        pytest.skip("perf events are denied here")


def plugin(build, function):
    return build("plugin.c", "-shared", "-fPIC", f"-DFUNCTION={function}", name=f"{function}.so",
                 compiler=CONFIG["cc"])


def assert_shares(hotspots, ran, points):
    measured = hotspots.column("function", "total_s")
    for name in SHARES:
        with timed():
            assert measured[name] / sum(measured[each] for each in SHARES) == pytest.approx(
                ran.truth(name) / sum(map(ran.truth, SHARES)), abs=points / 100)


@pytest.mark.wall_time
def test_ten_milliseconds_are_enough(job, sampling, perf_events):
    speed = max(job.run(sampling, "split", 0.05).truth("speed") for _ in range(5))
    ran = job.profile(sampling, "split", 0.01, speed)
    hotspots = job.view("hotspots")
    assert_shares(hotspots, ran, 6)
    with timed():
        assert sum(row["samples"] for row in hotspots.rows) >= 150  # the benchmark asks for 250
        assert sum(row["self_s"] for row in hotspots.where(function="[kernel]")) < 0.25 * sum(
            row["self_s"] for row in hotspots.rows)


@pytest.mark.wall_time
def test_a_fixed_interval(job, sampling, perf_events):
    job.profile("--sampling-interval", 0.5, sampling, "split", 0.5)
    with timed():
        assert job.summary()["samples"] == pytest.approx(1000, rel=0.15)


@pytest.mark.wall_time
def test_without_perf_events(job, sampling, deny_perf):
    ran = job.run(deny_perf, HPCPROF, sampling, "split", 1)
    hotspots = job.view("hotspots")
    assert hotspots.says("Perf events were denied")
    assert_shares(hotspots, ran, 6)


@pytest.mark.wall_time
def test_repeats_pool_a_short_program(job, sampling, deny_perf):
    job.run(deny_perf, HPCPROF, sampling, "split", 0.02)
    assert job.view("hotspots").says("too few to trust")
    ran = job.run(deny_perf, HPCPROF, "--repeat", 120, sampling, "split", 0.02)
    hotspots = job.view("hotspots")
    assert len(ran.messages) == 1
    with timed():
        assert not hotspots.says("too few")
    assert_shares(hotspots, ran, 8)


def test_a_rate_that_the_host_cannot_give_gets_one_message(job, sampling, deny_perf):
    ran = job.run(deny_perf, HPCPROF, "--sampling-interval", 0.01, sampling, "split", 0.02)
    assert len([line for line in ran.messages if "samples at most every" in line]) == 1


@pytest.mark.wall_time
@pytest.mark.parametrize("denied", [False, True])
def test_kernel_time_is_neither_lost_nor_misplaced(job, sampling, deny_perf, denied):
    ran = job.run(*([deny_perf] if denied else []), HPCPROF, sampling, "kernel")
    measured = job.view("hotspots").column("function", "total_s")
    with timed():
        assert measured["[kernel]"] == close_to(ran.truth("reading"), 0.15)
        assert measured["sixty"] == close_to(ran.truth("computing"), 0.15)


@pytest.mark.wall_time
def test_a_thread_that_blocks_the_signal_is_unsampled(job, sampling):
    ran = job.profile(sampling, "blocked")
    hotspots = job.view("hotspots")
    with timed():
        assert hotspots.one(function="[unsampled]")["self_s"] == close_to(ran.truth("blocked"), 0.1)
    assert hotspots.says("unsampled") and not hotspots.where(function="thirty")


@pytest.mark.wall_time
def test_libraries_that_come_and_go(job, build, sampling):
    ran = job.profile(sampling, "plugins", plugin(build, "first"), "first", plugin(build, "second"),
                      "second")
    for name in ("first", "second"):
        row = job.view("hotspots").one(function=name)
        assert row["module"] == f"{name}.so"
        with timed():
            assert row["total_s"] == close_to(ran.truth(name), 0.25)


@pytest.mark.wall_time
def test_regions_and_pauses(job, sampling):
    job.profile(sampling, "regions")
    assert {"sixty", "ten", "thirty"} & set(job.view("hotspots").column("function", "self_s")) == {
        "sixty", "ten"}
    inside = job.view("hotspots", "--region", "inside")
    assert not inside.where(function="ten")
    with timed():
        assert inside.rows[0]["function"] == "sixty"


def test_lines_inlining_and_separate_debug_files(job, sampling):
    program = shutil.copy(sampling, job.folder / "stripped")
    output_of("objcopy", "--only-keep-debug", program, f"{program}.debug")
    output_of("objcopy", "--strip-all", f"--add-gnu-debuglink={program}.debug", program)
    job.profile(program, "lines")
    top = job.view("hotspots", "--by", "line").rows[0]
    assert (top["function"], top["location"]) == (
        "inlined", line_of(PROGRAMS / "sampling.c", "the hot line"))
    assert job.view("callgraph").one(function="inlined")["path"].endswith("lines;outer;inlined")
    assert job.view("callgraph", "--callers").rows[1]["path"] == "inlined;outer"


@pytest.mark.wall_time
def test_folded_stacks_add_up(job, sampling):
    job.profile(sampling, "split", 0.1)
    lines = job.report("export", job.results, "--format", "folded").out.splitlines()
    stacks = {path: int(weight) for path, weight in (line.rsplit(" ", 1) for line in lines)}
    hotspots = job.view("hotspots")
    assert sum(stacks.values()) == close_to(1e6 * sum(row["self_s"] for row in hotspots.rows), 0.01)
    with timed():
        assert max(stacks, key=stacks.get).endswith(";split;sixty")


def test_sampling_on_an_event(job, sampling, perf_events):
    job.profile("--sample-event", "page-faults@100", sampling, "faults")
    top = job.view("hotspots").rows[0]
    assert (top["function"], top["self_s"]) == ("touch_pages", None)
    assert top["self_events"] == pytest.approx(20000, abs=200)


def test_counting_takes_no_samples(job, sampling):
    job.profile("--collect", "counting", sampling, "split", 0.02)
    assert job.summary()["samples"] is None and job.view("hotspots").says("Sampling was off")


@pytest.mark.wall_time
def test_mpi_time_is_the_call_and_not_its_progress_loop(job, build, two_cores):
    job.profile(build("waits.c"), "fixed", ranks=2)
    waiting = job.view("hotspots", "--ranks", 0)
    with timed():
        assert waiting.rows[0]["function"] == "MPI_Allreduce"
    assert not [row for row in waiting.rows if "progress" in row["function"].lower()]
    with timed():
        assert job.view("hotspots").one(function="MPI_Allreduce")["slowest_rank"] == 0


def test_memory_does_not_grow_with_threads(job, sampling):
    def peak_after(threads):
        job.profile(sampling, "churn", threads)
        return job.view("ranks").one()["peak_rss_bytes"]

    assert peak_after(6000) < peak_after(500) + 2.5e6


@pytest.mark.parametrize("collect", ["hpc-performance", "threading"])
def test_torture(job, build, collect):
    torture = build("torture.cpp", compiler=os.environ.get("CXX", "g++"))
    for _ in range(5 * ROUNDS_SCALE):
        ran = job.profile("--collect", collect, "--sampling-interval", 0.01, torture,
                          plugin(build, "first"))
        assert ran.out == "unharmed\n"
