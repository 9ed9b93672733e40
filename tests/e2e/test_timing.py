"""Planted delays, pauses and region filters."""
import pytest

from harness import close_to
from wall_time import timed


@pytest.fixture
def timing(build):
    return build("timing.c")


@pytest.mark.wall_time
def test_planted_imbalance_comes_back(job, timing):
    ran = job.profile(timing, "imbalance", ranks=2)
    work = [ran.truth("work", rank) for rank in (0, 1)]
    regions = job.view("regions", "--per-rank")
    for rank in (0, 1):
        with timed():
            assert regions.one(rank=rank, region="step/work")["time_s"] == close_to(work[rank])
        step = regions.one(rank=rank, region="step")
        assert (step["calls"], step["domain"]) == (10, "test")
        with timed():
            assert step["mpi_s"] == close_to(ran.truth("wait", rank))
            assert step["self_s"] == close_to(ran.truth("wait", rank))
            assert regions.one(rank=rank, region="(all)")["time_s"] == close_to(
                ran.truth("span", rank))

    spread = job.view("regions").one(region="step/work")
    assert (spread["ranks"], spread["calls"]) == (2, 20)
    with timed():
        assert [spread["time_min_s"], spread["time_mean_s"], spread["time_max_s"]] == close_to(
            [work[0], sum(work) / 2, work[1]])

    imbalance = job.view("imbalance")
    assert imbalance.rows[0]["region"] == "(all)"
    row = imbalance.one(name="work")
    assert imbalance.one(name="output")["load_balance"] == 0.5
    with timed():
        assert row["slowest_rank"] == 1
        assert row["load_balance"] == close_to(sum(work) / 2 / work[1])
        assert row["lost_mean_s"] == close_to((work[1] - work[0]) / 2)

    useful = [ran.truth("span", rank) - ran.truth("wait", rank) for rank in (0, 1)]
    summary = job.summary()
    assert summary["complete"] and summary["ranks"] == summary["ranks_expected"] == 2
    with timed():
        assert summary["load_balance"] == close_to(sum(useful) / 2 / max(useful))
        assert summary["communication_efficiency"] == close_to(max(useful) / ran.truth("span"))
    assert summary["parallel_efficiency"] == pytest.approx(
        summary["load_balance"] * summary["communication_efficiency"])
    assert summary["paused_mean_s"] == 0
    assert job.view("mpi").one(function="MPI_Barrier")["time_s"] == pytest.approx(
        2 * summary["mpi_mean_s"])


@pytest.mark.wall_time
def test_statistics_follow_the_selection(job, timing):
    ran = job.profile(timing, "imbalance", ranks=3)
    assert job.summary("--ranks", "0, 2")["ranks"] == 2
    with timed():
        assert job.view("regions", "--ranks", "1-1").one(name="work")["time_s"] == close_to(
            ran.truth("work", 1))
    assert [row["region"] for row in job.view("regions", "--region", "step").rows] == [
        "step", "step/work"]
    assert job.view("mpi", "--region", "step/work").rows == []
    with timed():
        assert job.summary("--region", "work")["collected_mean_s"] == close_to(
            sum(ran.truth("work", rank) for rank in range(3)) / 3)
    for selection in (["--ranks", "7"], ["--region", "nowhere"], ["--program", "other"]):
        assert selection[1] in job.report("regions", "results", *selection, status=2).err


@pytest.mark.wall_time
@pytest.mark.parametrize("ranks", [2, 6])
def test_a_polling_rank_is_waiting(job, timing, ranks):
    ran = job.profile(timing, "polling", ranks=ranks)
    wait = job.view("regions").one(region="wait")
    with timed():
        assert wait["mpi_s"] > 0.9 * wait["time_s"]
    assert job.view("mpi").one(function="MPI_Test")["calls"] == sum(
        ran.truth("polls", rank) for rank in range(1, ranks))


@pytest.mark.wall_time
def test_work_between_polls_is_work(job, timing, two_cores):
    ran = job.profile(timing, "polling_with_work", ranks=2)
    wait = job.view("regions").one(region="wait")
    with timed():
        assert wait["time_s"] - wait["mpi_s"] == close_to(ran.truth("work", 1))


@pytest.mark.wall_time
def test_a_pause_is_left_out(job, timing):
    ran = job.profile(timing, "pause_inside_region", ranks=1)
    regions = job.view("regions")
    assert regions.column("region", "calls") == {"(all)": 1, "spanning": 1,
                                                 "spanning/resumed inside": 1}
    with timed():
        assert regions.one(region="spanning")["time_s"] == close_to(ran.truth("collected"))
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == 2
    summary = job.summary()
    with timed():
        assert summary["paused_mean_s"] == close_to(ran.truth("paused"))
        assert summary["elapsed_max_s"] == close_to(ran.truth("span"))


@pytest.mark.wall_time
def test_a_pause_holds_all_threads_of_its_rank_only(job, timing):
    ran = job.profile(timing, "pause_from_thread", ranks=2)
    call = job.view("mpi", "--per-rank").one(rank=0, function="MPI_Allreduce")
    assert call["calls"] == 1
    with timed():
        assert call["time_s"] == close_to(ran.truth("call") - ran.truth("paused"))
    assert job.view("summary", "--per-rank").one(rank=1)["paused_mean_s"] == 0


def test_start_paused(job, timing):
    job.profile("-start-paused", timing, "pause_inside_region", ranks=1)
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == 1
    assert not job.view("summary").says("never resumed")

    job.profile("--start-paused", timing, "nested_regions", ranks=1)
    summary = job.view("summary")
    assert summary.says("never resumed")
    assert summary.one()["collected_mean_s"] == 0 and summary.one()["load_balance"] is None
    assert job.view("mpi").rows == []


@pytest.mark.parametrize("whose, barriers", [("all", 1), ("MAIN", 2), ("off", 3)])
def test_whose_pcontrol_counts(job, build, whose, barriers):
    library = build("pausing_library.c", "-DLIBRARY", "-shared", "-fPIC", name="libpausing.so")
    job.profile(f"--pcontrol={whose}", build("pausing_library.c", library), ranks=1)
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == barriers


@pytest.mark.wall_time
def test_pcontrol_regions(job, timing):
    ran = job.profile(timing, "numbered_regions", ranks=1)
    regions = job.view("regions")
    with timed():
        assert regions.one(region="5")["self_s"] == close_to(ran.truth("outer"))
        assert regions.one(region="5/700")["time_s"] == close_to(ran.truth("inner"))
    assert regions.says("MPI_Pcontrol(-9)") and regions.says("MPI_Pcontrol(3)")


@pytest.mark.wall_time
@pytest.mark.parametrize("options, barriers, parts", [
    (["--only-region", "solve"], 3, ["solve", "io"]),
    (["--only-region", " i/o , absent"], 2, ["io"]),
    (["--only-region", r"solve/i\/o"], 2, ["io"]),
    (["--only-region", "solve", "--skip-region", "i/o"], 1, ["solve"]),
    (["--only-region", "solve,deep", "--skip-region", "i/o"], 1, ["solve"]),
])
def test_region_filters(job, timing, options, barriers, parts):
    ran = job.profile(*options, timing, "nested_regions", ranks=1)
    assert job.view("mpi").column("function", "calls") == {"MPI_Barrier": barriers}
    collected = sum(map(ran.truth, parts))
    with timed():
        assert job.summary()["collected_mean_s"] == close_to(collected)
        assert job.view("regions").one(region="solve")["time_s"] == close_to(collected)
    assert job.view("regions").says("'absent' matched no region") == ("absent" in options[1])


@pytest.mark.wall_time
def test_skipping_a_region_leaves_the_rest(job, timing):
    ran = job.profile("--skip-region=solve", timing, "nested_regions", ranks=1)
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == 1
    with timed():
        assert job.view("regions").one()["time_s"] == close_to(
            ran.truth("span") - ran.truth("solve") - ran.truth("io"))


@pytest.mark.wall_time
def test_a_requested_checkpoint_survives_a_kill(job, timing):
    ran = job.profile(timing, "checkpoint_then_die", ranks=2, status=None)
    region = job.view("regions", "--ranks", "0").one(region="open")
    with timed():
        assert region["time_s"] >= 0.95 * ran.truth("open")
    assert job.summary()["complete"] is False
    assert job.view("ranks").says("did not finish")
