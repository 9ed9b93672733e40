"""Waits where every call of a size has waited, and on communicators first used out of order."""
import pytest

from conftest import PROGRAMS
from harness import line_of
from wall_time import timed


@pytest.mark.wall_time
def test_a_peer_that_is_always_late(job, build):
    job.profile(build("lateness.c"), "late_messages", ranks=2)
    waits = job.view("waits")
    for marker in "for a few large", "for many small", "for the receiver", "for one unattended":
        row = waits.one(location=line_of(PROGRAMS / "lateness.c", marker))
        with timed():
            assert row["wait_s"] > 0.7 * row["time_s"] and row["late_rank"] == 1
    assert job.view("waits", "--ranks", 0).says("their peer is missing or not selected")


@pytest.mark.wall_time
def test_slow_bytes_are_transfer(job, build, two_cores):
    job.profile(build("lateness.c"), "slow_messages", ranks=2)
    waits = job.view("waits")
    # A busy machine makes ranks late for real, and then the sender waits as well.
    receiver, sender = (waits.one(function=name) for name in ("MPI_Waitall", "MPI_Send"))
    with timed():
        assert receiver["transfer_s"] > 0.3 * sender["transfer_s"] > 0


@pytest.mark.wall_time
def test_communicators_are_named_at_creation(job, build):
    job.profile(build("lateness.c"), "communicators", ranks=2)
    for kind in range(7):
        row = job.view("waits", "--region", 10 + kind).one(function="MPI_Barrier")
        with timed():
            assert row["wait_s"] > 0.06 and row["late_rank"] == 1
