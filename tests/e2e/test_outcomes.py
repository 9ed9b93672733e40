"""Receives that fail, or are never seen to complete."""
import pytest

from conftest import PROGRAMS
from harness import line_of
from toolchain import OPEN_MPI


@pytest.mark.parametrize("how", ["returns", "handler", "handler, multiple"])
def test_truncated_receives_end_as_they_do_alone(job, build, how):
    if how == "handler, multiple" and not OPEN_MPI:
        pytest.skip("this MPI holds its lock while it runs an error handler")
    program = build("outcomes.c")
    alone = job.run(*job.launcher(1), program, "truncated", how)
    if not alone.out:
        pytest.skip("this MPI hangs on these errors by itself")
    assert alone.out.count("returned") == 20
    assert job.profile(program, "truncated", how, ranks=1).out == alone.out
    calls = job.view("mpi")
    assert [calls.one(function=name)["bytes_received"] for name in ("MPI_Irecv", "MPI_Start")] == [
        10 * (2 + 3) * 4] * 2
    assert not calls.says("unknown")


def test_leaked_receives_are_found_out_or_said_to_be_unknown(job, build):
    job.profile(build("outcomes.c"), "leaked", "returns", ranks=1)
    calls = job.view("mpi")
    assert calls.one(function="MPI_Irecv")["bytes_received"] == (12000 if OPEN_MPI else None)
    assert calls.says("The bytes of 1000 receives are unknown") != OPEN_MPI


def test_receives_without_an_end_are_unknown(job, build):
    job.profile(build("outcomes.c"), "unmatched", "returns", ranks=1, status=None)
    sites = job.view("mpi", "--by", "site").column("location", "bytes_received")
    for marker, received in ("freed before", None), ("/* completed", 12), ("at the end", None):
        assert sites[line_of(PROGRAMS / "outcomes.c", marker)] == received
    for window in [], ["--from", 0.001]:
        calls = job.view("mpi", *window)
        assert calls.one(function="MPI_Irecv")["bytes_received"] == 12
        assert calls.one(function="MPI_Start")["bytes_received"] is None
        assert calls.says("The bytes of 3 receives")
