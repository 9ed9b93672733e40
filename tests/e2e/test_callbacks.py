"""Calls inside the user's callbacks, and calls that are left without returning."""
import sys

import pytest

from toolchain import OPEN_MPI
from wall_time import timed

CALLS, WORK_S = 100, 0.2


@pytest.fixture
def callbacks(build):
    return build("callbacks.cpp", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX")


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario, left", [
    ("handler_jumps", "MPI_Send"), ("handler_throws", "MPI_File_open"),
    ("operation_throws", "MPI_Reduce_local"), ("signal_jumps", "MPI_Recv"),
    ("unseen_jump", "MPI_Reduce_local"), ("cancelled", "MPI_Reduce_local"),
    ("fibre_in_handler", "MPI_Send"), ("fibre_in_operation", "MPI_Reduce_local")])
def test_a_call_that_is_left_ends_there(job, callbacks, scenario, left):
    job.profile(callbacks, scenario, ranks=1, status=None if scenario == "signal_jumps" else 0)
    calls = job.view("mpi")
    assert calls.one(function="MPI_Barrier")["calls"] == CALLS
    assert calls.one(function=left)["calls"] == 1
    work = job.view("hotspots").one(function="work_afterwards")
    with timed():
        assert calls.one(function=left)["time_s"] < 0.75 * WORK_S
        assert work["total_s"] - work["mpi_s"] > 0.7 * WORK_S


def test_an_unseen_jump_is_noticed_without_samples(job, callbacks):
    job.profile("--collect", "counting", callbacks, "unseen_jump", ranks=1)
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == CALLS


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario, rounds, outer", [("attributes", 2, "MPI_Comm_free"),
                                                     ("operation", 1, "MPI_Reduce_local")])
def test_calls_in_callbacks_count_once(job, callbacks, scenario, rounds, outer):
    job.profile("--trace", callbacks, scenario, ranks=2)
    calls = job.view("mpi", "--ranks", 0)
    barriers = calls.one(function="MPI_Barrier")
    assert barriers["calls"] == rounds * CALLS
    with timed():
        assert barriers["time_s"] > rounds * WORK_S / 2
        assert calls.one(function=outer)["time_s"] < WORK_S / 2
    if scenario == "attributes":
        sites = job.view("mpi", "--by", "site").where(function=outer)
        assert {row["caller"].split("::")[-1]: row["calls"] for row in sites} == {
            "attributes": 2, "free_private": 2}


@pytest.mark.wall_time
def test_calls_in_finalize_count_but_lie_outside_the_span(job, callbacks):
    job.profile(callbacks, "at_finalize", ranks=2)
    assert job.view("mpi").column("function", "calls")["MPI_Barrier"] == 2 * 2 * CALLS
    whole = job.view("regions", "--ranks", 0).one()
    assert whole["mpi_s"] <= whole["time_s"]
    with timed():
        assert whole["mpi_s"] > WORK_S / 2


@pytest.mark.parametrize("level", [[], ["multiple"]], ids=["single", "multiple"])
def test_a_completion_inside_a_completion(job, callbacks, level):
    if level and not OPEN_MPI:
        pytest.skip("this MPI holds its lock while it queries a generalised request")
    job.profile(callbacks, "generalised", *level, ranks=1)
    calls = job.view("mpi")
    assert calls.one(function="MPI_Waitall")["calls"] == 2
    assert calls.one(function="MPI_Irecv")["bytes_received"] == 4 * CALLS
    assert calls.one(function="MPI_Start")["bytes_received"] == 12


def test_fortran_callbacks(job, build):
    job.profile(build("callbacks.f90"), ranks=1)
    barriers = job.view("mpi", "--by", "site").where(function="MPI_Barrier")
    assert sorted(row["calls"] for row in barriers) == [1, 1, 2]


def test_python_callbacks(job):
    if not OPEN_MPI:
        pytest.skip("Debian's mpi4py is built for Open MPI")
    job.profile(sys.executable, "-c", """
from mpi4py import MPI
key = MPI.Comm.Create_keyval(delete_fn=lambda comm, key, value: MPI.COMM_WORLD.Barrier())
copy = MPI.COMM_WORLD.Dup()
copy.Set_attr(key, 1)
copy.Free()
operation = MPI.Op.Create(lambda a, b, datatype: MPI.COMM_WORLD.Barrier())
operation.Reduce_local(bytearray(1), bytearray(1))
""", ranks=1)
    assert job.view("mpi").one(function="MPI_Barrier")["calls"] == 2
