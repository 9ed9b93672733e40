"""OpenMP under both runtimes, locks and concurrency."""

import shutil

import pytest

from conftest import PROGRAMS
from harness import close_to, line_of
from toolchain import CONFIG
from wall_time import timed


@pytest.fixture(params=["gcc", "clang"])
def threads(build, request, two_cores):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    return build("threads.c", "-fopenmp", compiler=request.param)


@pytest.mark.wall_time
def test_imbalance_and_serial_time(job, threads):
    ran = job.profile(threads, "uneven")
    construct = job.view("openmp").one(location=line_of(PROGRAMS / "threads.c", "the uneven"))
    assert (construct["caller"], construct["calls"]) == ("uneven", 20)
    summary = job.summary()
    efficiency = (ran.truth("serial") + ran.truth("worked")) / 2 / summary["elapsed_max_s"]
    with timed():
        assert construct["wait_s"] == close_to(ran.truth("waited"), 0.1)
        assert construct["work_s"] == close_to(ran.truth("worked"), 0.1)
        assert construct["gain_mean_s"] == close_to(ran.truth("waited") / 2, 0.1)
        assert summary["serial_mean_s"] == close_to(ran.truth("serial"), 0.1, 0.03)
        assert summary["openmp_efficiency"] == close_to(efficiency, 0.1)
        assert len(job.view("findings").where(kind="openmp")) == 2
        assert job.view("metrics").one(metric="core_utilisation")["value"] < efficiency + 0.1


@pytest.mark.wall_time
def test_barriers_inside_a_construct(job, threads):
    ran = job.profile(threads, "inner_barriers")
    with timed():
        assert job.view("openmp").one()["wait_s"] == close_to(ran.truth("waited"), 0.1)


@pytest.mark.parametrize("collect", ["hpc-performance", "threading"])
def test_other_constructs_work_as_alone(job, threads, collect):
    job.profile("--collect", collect, threads, "constructs")
    assert sum(row["calls"] for row in job.view("openmp").rows) >= 3


@pytest.mark.wall_time
def test_openmp_locks(job, threads):
    ran = job.profile("--collect", "threading", threads, "openmp_locks")
    waits = job.view("locks").column("function", "wait_s")
    with timed():
        assert waits["omp_set_lock"] == close_to(ran.truth("lock"), 0.1)
        assert waits["omp_critical"] == close_to(ran.truth("critical"), 0.1)


@pytest.mark.wall_time
def test_posix_waits_and_concurrency(job, threads):
    ran = job.profile("--collect", "locksandwaits", threads, "posix_locks")
    locks = job.view("locks")
    for function in ("pthread_mutex_lock", "pthread_rwlock_rdlock", "sem_wait", "pthread_cond_wait",
                     "pthread_barrier_wait", "pthread_join"):
        with timed():
            assert sum(row["wait_s"] for row in locks.where(function=function)) == close_to(
                ran.truth(function), 0.1), function
    mutex = locks.one(function="pthread_mutex_lock")
    assert (mutex["caller"], mutex["object"], mutex["calls"]) == ("be_kept_waiting", "contended", 1)
    with timed():
        assert job.view("concurrency").one(threads=1)["time_s"] == close_to(ran.truth("alone"), 0.1)
        assert job.view("findings").where(kind="locks")


@pytest.mark.wall_time
def test_a_wait_that_is_cancelled_counts(job, build):
    program = build("threads.c", "-fopenmp", compiler=CONFIG["cc"])
    ran = job.profile("--collect", "threading", program, "cancelled_wait")
    row = job.view("locks").one(function="sem_wait")
    assert (row["caller"], row["calls"]) == ("await_cancellation", 1)
    with timed():
        assert row["wait_s"] == close_to(ran.truth("sem_wait"), 0.1)


def test_locks_are_not_watched_by_default(job, build):
    job.profile(build("threads.c", "-fopenmp", compiler=CONFIG["cc"]), "posix_locks")
    locks = job.view("locks")
    assert not locks.rows and locks.says("--collect threading")


def test_mpis_helper_threads_are_not_the_users(job, build):
    job.profile("--collect", "threading", build("live.c"), "vtune", ranks=2)
    assert not job.view("locks").rows
    assert max(row["threads"] for row in job.view("concurrency").rows) == 1
    assert [row["threads"] for row in job.view("placement").rows] == [1, 1]
