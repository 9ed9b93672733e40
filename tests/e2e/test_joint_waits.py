"""Waits in constructors of communicators, and in collective calls on windows and files."""
import pytest
from wall_time import timed

DELAY_S = 0.1
CALLS = {
    "communicators": ["Comm_dup", "Comm_split", "Cart_create"],
    "windows": ["Win_create", "Win_allocate", "Win_fence", "Win_free"],
    "files": ["File_open", "File_set_view", "File_write_at_all", "File_sync", "File_read_at_all",
              "File_write_ordered", "File_close"],
}
# An MPI library may let the early ranks leave these at once.
NEED_NOT_WAIT = {"File_write_at_all", "File_read_at_all", "File_write_ordered", "File_sync"}


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario", CALLS)
def test_the_late_rank_is_named(job, build, scenario):
    job.profile(build("joint_waits.c"), scenario, ranks=3)
    waits = job.view("waits")
    for name in CALLS[scenario]:
        rows = waits.where(function=f"MPI_{name}")
        assert rows, name
        for row in rows:
            with timed():
                if name in NEED_NOT_WAIT and row["time_s"] < 1.5 * DELAY_S:
                    assert row["wait_s"] < DELAY_S / 2
                else:
                    assert row["wait_s"] > DELAY_S and row["late_rank"] == 2, row


@pytest.mark.wall_time
def test_taking_turns_is_serialisation(job, build):
    job.profile(build("joint_waits.c"), "turns", ranks=3)
    with timed():
        assert job.summary()["serialisation_efficiency"] < 0.7


@pytest.mark.wall_time
def test_writing_more_is_not_lateness(job, build):
    outcome = job.profile(build("joint_waits.c"), "unequal_writes", ranks=3)
    steps = [[outcome.truth(f"arrival{step}", rank) for rank in range(3)] for step in range(4)]
    ahead_s = sum(max(arrivals) - arrival for arrivals in steps for arrival in arrivals)
    row = job.view("waits").one(function="MPI_File_write_at_all")
    with timed():
        assert row["wait_s"] < ahead_s + 0.015
