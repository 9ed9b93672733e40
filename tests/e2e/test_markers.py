"""ITT, through hpcprof-itt, and through Intel's static library too if ITTAPI_PREFIX names it."""
import pytest

from harness import close_to
from toolchain import BUILD, CONFIG, ITT_LIBRARIES
from wall_time import timed


@pytest.fixture(params=ITT_LIBRARIES)
def markers(request, build):
    return build("markers.c", compiler=CONFIG["cc"], itt=tuple(ITT_LIBRARIES[request.param]))


@pytest.mark.parametrize("scenario", ["threads", "overlapped", "kinds", "switches"])
def test_a_marked_program_runs_alone(job, markers, scenario):
    assert job.run(markers, scenario).err == ""
    assert not job.results.exists()


@pytest.mark.wall_time
def test_tasks_on_threads(job, markers):
    ran = job.profile(markers, "threads")
    regions = job.view("regions")
    assert regions.one(region="task")["threads"] == 2
    with timed():
        assert regions.one(region="task/sub")["time_s"] == close_to(ran.truth("sub"))
    by_thread = job.view("regions", "--per-thread")
    assert {row["thread_name"] for row in by_thread.where(name="task")} == {"first", "second"}
    assert by_thread.one(name="sub")["thread_name"] == "second"


def test_threads_that_come_and_go(job, markers):
    job.profile(markers, "many_threads")
    task = job.view("regions").one(region="task")
    assert task["calls"] == task["threads"] == 3000
    assert job.view("ranks").one()["peak_rss_bytes"] < 40e6


@pytest.mark.wall_time
def test_overlapped_tasks(job, markers):
    ran = job.profile(markers, "overlapped")
    for name in ("first", "second"):
        row = job.view("regions").one(region=name)
        assert row["calls"] == 1
        with timed():
            assert row["time_s"] == close_to(ran.truth(name))


@pytest.mark.wall_time
def test_frames_regions_and_events(job, markers):
    ran = job.profile(markers, "kinds")
    regions = job.view("regions")
    for path in ("frames", "frames/region", "frames/region/event"):
        row = regions.one(region=path)
        assert row["calls"] == 3
        with timed():
            assert row["time_s"] == close_to(ran.truth("event"))
    with timed():
        assert regions.one(region="submitted")["time_s"] == close_to(ran.truth("submitted"))
        assert regions.one(region="handed over")["time_s"] == close_to(ran.truth("handed"))
    assert regions.one(name="afterwards")["region"] == "afterwards"
    assert not regions.says("unmatched")


@pytest.mark.wall_time
def test_tasks_of_two_domains_may_cross(job, markers):
    ran = job.profile(markers, "crossing")
    regions = job.view("regions")
    assert regions.column("region", "calls") == {"(all)": 1, "a": 1, "a/b": 1, "b": 0}
    with timed():
        assert regions.one(region="a")["time_s"] == close_to(ran.truth("a") + ran.truth("both"))
        assert regions.one(region="b")["time_s"] == close_to(ran.truth("b"))


@pytest.mark.wall_time
def test_an_unmatched_end_is_noted_and_the_rest_is_right(job, markers):
    ran = job.profile(markers, "unmatched")
    regions = job.view("regions")
    assert regions.says("unmatched task end")
    with timed():
        assert regions.one(region="fine")["time_s"] == close_to(ran.truth("fine"))
    assert regions.one(region="left open")["calls"] == 1


def test_domains_of_runtimes_are_hidden_by_default(job, markers):
    job.profile(markers, "hidden")
    assert set(job.view("regions").column("region", "calls")) == {"(all)", "task"}
    job.profile("--runtime-domains", markers, "hidden")
    assert job.view("regions").one(name="task")["region"] == "tbb task/task"


@pytest.mark.wall_time
def test_pause_resume_and_detach(job, markers):
    ran = job.profile(markers, "switches")
    task = job.view("regions").one(region="task")
    assert task["calls"] == 1
    with timed():
        assert task["time_s"] == close_to(ran.truth("collected"))


@pytest.mark.wall_time
def test_a_region_too_short_to_measure_is_named(job, markers):
    job.profile(markers, "tiny")
    regions = job.view("regions")
    assert regions.one(region="loop/tiny")["calls"] == 2_000_000
    assert regions.says("'loop/tiny' is so short")
    with timed():
        assert not regions.says("'loop' is")


def test_limits_fold_and_lose_no_count(job, markers):
    job.profile(markers, "past_the_limits")
    regions = job.view("regions")
    assert regions.says("folded into (other)")
    assert regions.one(name="task")["region"] == "task"
    assert sum(row["calls"] for row in regions.rows) == 1 + 1000 + 1 + 20000


def test_the_threads_example(job):
    job.profile(BUILD / "examples/tasks")
    assert job.view("regions").column("region", "threads") == {"(all)": 5, "task": 4,
                                                               "task/subtask": 1}
