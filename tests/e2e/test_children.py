"""Work that other threads and processes do is in the report, or else is said to be missing."""

import sys

import pytest

from harness import close_to
from toolchain import CONFIG, OPEN_MPI
from wall_time import timed

WORK_S = 0.4
# Open MPI's shared memory does not reach from one world to another.
LOOPBACK = {"OMPI_MCA_btl": "self,vader,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}


@pytest.fixture
def family(build):
    return build("family.c", compiler=CONFIG["cc"])


@pytest.fixture
def mpi_family(build):
    return build("family.c", "-DWITH_MPI", name="mpi_family")


def work_elsewhere(job, *options):
    return sum(row["total_s"] for row in job.view("hotspots", *options).where(function="elsewhere"))


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario", [
    "forked", "forked_then_executed", "through_a_shell", "posix_spawned", "terminated",
    "before_exec", "daemonised", "quick_end", "raw_end", "iso_thread", "key_destructor",
    "main_thread_vanishes"])
def test_work_is_found_wherever_it_is_done(job, family, scenario):
    job.profile(family, scenario, family)
    assert any(row["path"].endswith(";elsewhere") for row in job.view("callgraph").rows)
    summary = job.view("summary")
    assert summary.one()["complete"] and summary.one()["ranks"] == 1
    with timed():
        assert work_elsewhere(job) == close_to(WORK_S, 0.12)
        assert not summary.says("unexplained")


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario", ["short_threads", "brief_workers"])
def test_work_in_pieces_of_a_few_samples_or_none(job, family, scenario):
    job.profile(family, scenario)
    with timed():
        assert work_elsewhere(job) == close_to(WORK_S, 0.3)
        assert scenario == "short_threads" or not job.view("summary").says("unexplained")


@pytest.fixture
def edges(build):
    return build("edges.c")


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario", ["before_init", "after_finalize"])
def test_work_outside_the_span_is_said_to_be_left_out(job, edges, scenario):
    job.profile(edges, scenario, ranks=1)
    (note,) = [note for note in job.view("summary").notes if "outside the measured span" in note]
    with timed():
        assert int(note.split("about ")[1].split(" ms")[0]) == close_to(1000 * WORK_S, 0.2)


@pytest.mark.wall_time
def test_a_librarys_destructor_is_measured(job, build):
    library = build("edges.c", "-DAS_LIBRARY", "-shared", "-fPIC", name="libedges.so",
                    compiler=CONFIG["cc"])
    program = build("family.c", "-Wl,--no-as-needed", library, name="with_library",
                    compiler=CONFIG["cc"])
    job.profile(program, "nothing")
    with timed():
        assert job.view("hotspots").one(function="at_the_edge")["total_s"] == close_to(WORK_S, 0.12)


@pytest.mark.parametrize("scenario", ["queries_in_a_reduction", "converts_handles"])
def test_ordinary_calls_are_not_taken_for_a_way_past_the_wrappers(job, edges, scenario):
    job.profile(edges, scenario, ranks=2)
    assert job.summary()["parallel_efficiency"] and not job.view("summary").says("no call was")


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario", ["timer_thread", "aio_thread", "cloned_thread"])
def test_threads_that_we_did_not_see_start(job, family, scenario):
    if "by perf events" not in job.profile("--check").out:
        pytest.skip("perf events are denied here")
    job.profile(family, scenario)
    hotspots = job.view("hotspots", "--per-thread")
    others = {row["function"]: row["self_s"]
              for row in hotspots.where(thread_name="(other threads)")}
    with timed():
        assert others["elsewhere"] > 0.7 * WORK_S
        assert sum(others.values()) == close_to(WORK_S, 0.15)


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario", ["forked", "through_a_shell", "mpi_spawned",
                                      "mpi_spawned_several"])
def test_children_count_under_their_rank_and_not_in_its_balance(job, family, mpi_family, scenario):
    spawns = scenario.startswith("mpi")
    if spawns and not OPEN_MPI and job.run(*job.launcher(2), mpi_family, scenario,
                                           status=None).status:
        pytest.skip("this MPI cannot spawn")
    job.profile(mpi_family, scenario, family, ranks=2, env=LOOPBACK if spawns else None)
    assert len(job.runs()) == 1
    with timed():
        assert work_elsewhere(job, "--ranks", 1) == close_to(WORK_S, 0.12)
    assert work_elsewhere(job, "--ranks", 0) == 0
    row = job.view("hotspots").one(function="elsewhere")
    assert row["children_s"] == row["total_s"]
    summary = job.summary()
    assert (summary["ranks"], summary["ranks_expected"], summary["complete"]) == (2, 2, True)
    assert job.view("mpi").one(function="MPI_Init")["calls"] == 2
    assert not [row for row in job.view("findings").rows if "elsewhere" in row["text"]]
    job.report("merge", job.results, "--remove-rank-files")
    assert not list(job.only_run().glob("rank-*"))
    assert work_elsewhere(job) == row["total_s"]


@pytest.mark.wall_time
def test_a_forked_child_stays_in_its_parents_region(job, family):
    job.profile(family, "forked")
    with timed():
        assert work_elsewhere(job, "--region", "forking") == close_to(WORK_S, 0.12)
    assert job.view("regions").one(region="forking")["calls"] == 1


@pytest.mark.wall_time
def test_children_follow_their_parents_pause(job, family):
    job.profile(family, "paused_parent", family)
    assert work_elsewhere(job) == 0 and not job.view("summary").says("unexplained")
    job.profile("--start-paused", family, "resumed_parent", family)
    with timed():
        assert work_elsewhere(job) == close_to(WORK_S, 0.12)


POOL = """
import multiprocessing, sys, time
def work(_):
    end = time.process_time() + 0.1
    while time.process_time() < end:
        sum(range(20000))
if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        pool.map(work, range(8))
"""


@pytest.mark.wall_time
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_pythons_worker_pools(job, method):
    (job.folder / "pool.py").write_text(POOL)
    job.profile(sys.executable, "pool.py", method)
    rows = job.view("callgraph").rows
    with timed():
        assert 0.7 < sum(row["children_s"] for row in rows if ";" not in row["path"]) < 1.3
    assert job.summary()["complete"]


def test_a_driver_with_threads_around_an_mpi_program(job, mpi_family):
    driver = ("import subprocess, sys, threading, time; threading.Thread().start(); "
              "time.sleep(0.7); subprocess.run(sys.argv[1:], close_fds=False, check=True)")
    job.profile(sys.executable, "-c", driver, mpi_family, "work", ranks=2)
    assert len(job.runs()) == 1 and job.summary()["complete"]
    assert job.view("ranks").column("rank", "program") == {0: "mpi_family", 1: "mpi_family"}


def files_of(job):
    return [path for path in job.only_run().rglob("*") if path.is_file()]


def test_trivial_children_leave_no_files_but_are_said_to_be_missing(job, family):
    job.profile(family, "trivial_children")
    assert len(files_of(job)) <= 5
    assert job.view("summary").says("in child processes that left no record")


@pytest.mark.wall_time
def test_a_scripts_steps_share_the_data_limit(job, family):
    steps = "for i in $(seq 60); do awk 'BEGIN { for (i = 0; i < 4e5; i++) s += i }'; done"
    job.profile("--data-limit", 0.05, "sh", "-c", f"{steps}; {family} work; true")
    assert len(files_of(job)) <= 8 and sum(path.stat().st_size for path in files_of(job)) <= 50000
    with timed():
        assert work_elsewhere(job) == close_to(WORK_S, 0.12)
    assert job.view("summary").says("To fit --data-limit, some child processes")


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario, where", [("without_environment", "in child processes"),
                                             ("hidden_from_samples", "on threads")])
def test_the_books_show_what_was_missed(job, family, scenario, where):
    job.profile(family, scenario, family)
    (note,) = [note for note in job.view("summary").notes if "unexplained" in note]
    percent = int(note.split("(")[1].split("%")[0])
    assert where in note
    with timed():
        assert percent == pytest.approx(100 * WORK_S / (WORK_S + 0.05), abs=8)


def test_a_program_that_goes_on_unprofiled(job, family):
    job.profile(family, "exec_without_environment", family)
    assert job.view("summary").says("went on to execute a program that left no record")


@pytest.mark.parametrize("arguments", [(), ("partly",)], ids=str)
def test_mpi_calls_that_pass_no_wrapper(job, build, arguments):
    job.profile(build("unseen_mpi.c"), *arguments, ranks=1)
    summary = job.view("summary")
    assert summary.says("inside the MPI library where no call was counted")
    assert summary.one()["parallel_efficiency"] is None


@pytest.mark.wall_time
@pytest.mark.parametrize("size", [1 << 18, 1 << 20, 1 << 25])
def test_kernel_time_belongs_to_the_mpi_call_that_spent_it(job, build, size):
    ran = job.profile(build("in_kernel.c"), size, ranks=1)
    top = job.view("hotspots").rows[0]
    called = job.view("callgraph").one(path="main;MPI_File_write_at")
    with timed():
        assert top["function"] == "MPI_File_write_at"
        assert top["self_s"] == close_to(ran.truth("writing"), 0.25)
        assert called["self_s"] > 0.7 * top["self_s"]


def test_a_singletons_daemon_is_not_the_programs_work(job, mpi_family):
    job.profile(mpi_family, "nothing")
    assert not job.view("summary").says("Other processes")
