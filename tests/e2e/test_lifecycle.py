"""How ranks start and end, and that the program is none the worse."""
import pytest

from harness import close_to
from toolchain import CONFIG, HPCPROF
from wall_time import timed


@pytest.fixture
def lifecycle(build):
    return build("lifecycle.c")


def test_streams_and_status_are_the_programs_own(job):
    ran = job.profile("sh", "-c", "cat; echo complaint >&2; exit 3", stdin="input\n", status=3)
    assert ran.out == "input\n"
    assert ran.err.splitlines() == [f"hpcprof: writing results to results/{job.only_run().name}",
                                    "complaint"]


def test_one_line_for_the_whole_job(job, lifecycle):
    ran = job.profile(lifecycle, "plain", ranks=4)
    assert sorted(ran.out.splitlines()) == [f"rank {rank}" for rank in range(4)]
    assert len(ran.messages) == 1
    ranks = job.view("ranks")
    assert [(row["rank"], row["program"], row["ended"], row["in_call"]) for row in ranks.rows] == [
        (rank, "lifecycle", "exit", None) for rank in range(4)]
    assert all(row["peak_rss_bytes"] > 1e6 and row["cpus"] and row["host"] for row in ranks.rows)
    assert "MPI" in job.summary()["mpi_library"]


@pytest.mark.parametrize("scenario, status", [("no_finalize", None), ("fails_afterwards", 7),
                                              ("sudden_exit", 0)])
def test_every_exit_leaves_a_result(job, lifecycle, scenario, status):
    job.profile(lifecycle, scenario, ranks=1, status=status)
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == 1
    assert job.view("ranks").one()["ended"] == "exit"
    assert job.view("summary").says("without MPI_Finalize") == (scenario == "no_finalize")


def test_mpi_abort(job, lifecycle):
    job.profile(lifecycle, "aborts", ranks=2, status=5)
    rank = job.view("ranks").one(rank=0)
    assert (rank["ended"], rank["in_call"]) == ("abort", "MPI_Abort")
    assert job.summary()["complete"] is False


@pytest.mark.wall_time
def test_calls_and_regions_outside_the_span(job, lifecycle):
    ran = job.profile(lifecycle, "outside_the_span", ranks=1)
    calls = job.view("mpi").column("function", "calls")
    assert calls == {"MPI_Initialized": 1, "MPI_Get_version": 1, "MPI_Init": 1, "MPI_Comm_rank": 1,
                     "MPI_Barrier": 2, "MPI_Finalize": 1, "MPI_Finalized": 1}
    with timed():
        assert job.summary()["collected_mean_s"] == close_to(ran.truth("span"), 0.2)
        assert job.view("regions").one(region="before")["time_s"] == close_to(ran.truth("before"))


def test_children_leave_the_result_untouched(job, lifecycle):
    job.profile(lifecycle, "children", ranks=2)
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == 4
    assert job.view("regions").one()["region"] == "(all)"
    assert len(list(job.only_run().glob("*.hpcprof"))) == 2


def test_a_script_between_hpcprof_and_the_program(job, lifecycle):
    script = job.folder / "run.sh"
    script.write_text(f"#!/bin/bash\nawk 'BEGIN {{ for (i = 0; i < 2e6; i++) s += i }}'\n"
                      f"cd /\n{lifecycle} plain\nls >/dev/null\n")
    script.chmod(0o755)
    job.profile("./run.sh", ranks=2)
    assert job.view("ranks").column("rank", "program") == {0: "lifecycle", 1: "lifecycle"}
    assert job.summary()["complete"]


def test_a_script_around_a_program_without_mpi(job, build):
    program = build("markers.c", compiler=CONFIG["cc"])
    job.profile("sh", "-c", f"{program} unmatched; true")
    assert job.view("ranks").one()["program"] == "markers"
    assert job.view("ranks").says("--program")


def test_a_script_that_launches_twice_makes_two_runs(job, lifecycle):
    launch = f"{CONFIG['mpirun']} -n 2 {lifecycle} plain"
    job.profile("sh", "-c", f"{launch}; {launch}")
    assert [row["ranks"] for row in job.view("list").rows] == [1, 2, 2]


def test_without_a_launcher(job, lifecycle):
    job.profile(lifecycle, "plain")
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == 1


def test_ranks_without_mpi(job):
    job.profile("sleep", "0.1", ranks=3)
    summary = job.summary()
    assert summary["ranks"] == 3 and summary["complete"] and summary["mpi_mean_s"] == 0
    assert summary["collected_mean_s"] >= 0.1


def test_only_some_ranks_are_profiled(job, lifecycle):
    ran = job.run(*job.launcher(1), lifecycle, "plain", ":", "-n", 2, HPCPROF, lifecycle, "plain",
                  ":", "-n", 1, lifecycle, "plain")
    assert len(ran.messages) == 1
    summary = job.view("summary")
    assert (summary.one()["ranks"], summary.one()["complete"]) == (2, False)
    assert summary.says("Ranks 0,3 of 4")


def test_two_executables_in_one_job(job, build, lifecycle):
    other = build("lifecycle.c", name="ocean")
    job.run(*job.launcher(1), HPCPROF, lifecycle, "plain", ":", "-n", 2, HPCPROF, other, "plain")
    assert job.view("summary").says("Program ocean (2 ranks): load balance")
    assert job.summary("--program", "ocean")["ranks"] == 2


def test_a_weak_reference_to_mpi_stays_harmless(job, build):
    program = build("optional_mpi.c", "-fPIC", compiler=CONFIG["cc"])
    assert job.profile(program).out == "serial\n"


def test_a_program_with_another_allocator(job, build):
    program = build("markers.c", "-fsanitize=address", compiler=CONFIG["cc"])
    job.profile(program, "threads")
    assert job.view("regions").one(region="task")["calls"] == 2
