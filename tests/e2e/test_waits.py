"""Who made the others wait, against waits worked out from a common clock."""

import pytest

from harness import close_to
from toolchain import CLONE_RANKS, HPCPROF, OPEN_MPI
from wall_time import timed

PAIRS = ["fixed", "rare_stall", "paused", "nonblocking", "late_root", "late_for_root",
         "late_sender", "any_source", "late_receiver"]


@pytest.fixture
def waits(build, two_cores):
    return build("waits.c")


def imbalance_found(job):
    findings = job.view("findings").where(kind="imbalance")
    assert len(findings) == 1
    return findings[0]["text"]


def check_wait(job, ran, ranks):
    table = job.view("waits")
    with timed():
        assert sum(row["wait_s"] or 0 for row in table.rows) == close_to(
            sum(ran.truth("wait", rank) for rank in range(ranks)), 0.1)
    return table.rows[0]


@pytest.mark.wall_time
@pytest.mark.parametrize("pattern, ranks", [(pattern, 2) for pattern in PAIRS] + [
    (pattern, 4) for pattern in ("fixed", "halves", "pipeline", "paused")])
def test_one_late_rank(job, waits, pattern, ranks):
    if ranks > 2 and not OPEN_MPI:
        pytest.skip("this MPI's waiting ranks keep their cores from those that should be working")
    top = check_wait(job, job.profile(waits, pattern, ranks=ranks), ranks)
    with timed():
        assert top["late_rank"] == ranks - 1 and top["late_share"] > 0.6
        assert f"Rank {ranks - 1} " in imbalance_found(job)


@pytest.mark.wall_time
def test_a_rotating_straggler_is_not_hidden_by_even_totals(job, waits):
    top = check_wait(job, job.profile(waits, "rotating", ranks=2), 2)
    summary = job.summary()
    with timed():
        assert top["late_share"] < 0.7 and summary["load_balance"] > 0.9
        assert summary["serialisation_efficiency"] < 0.75 and summary["transfer_efficiency"] > 0.9
        finding = job.view("findings").rows[0]
        assert finding["kind"] == "wait" and "changes from step to step" in finding["text"]


@pytest.mark.wall_time
def test_waiting_is_not_taken_for_the_busiest_ranks_work(job, waits):
    job.profile(waits, "in_turn", ranks=2)
    with timed():
        assert "more in own_work" in imbalance_found(job)


@pytest.mark.wall_time
def test_two_coupled_executables(job, build, waits):
    other = build("waits.c", name="ocean")
    ran = job.run(*job.launcher(1), HPCPROF, waits, "fixed", ":", "-n", 1, HPCPROF, other, "fixed")
    top = check_wait(job, ran, 2)
    assert job.view("summary").says("Program ocean")
    with timed():
        assert top["late_rank"] == 1
        assert "Rank 1 (ocean)" in job.view("findings").rows[0]["text"]
    assert not job.view("findings", "--program", "ocean").rows


def test_a_balanced_run_gets_no_findings(job, waits):
    """A busy machine makes ranks late for real, so only a run without true waits is a control.
    The program's own clock picks that run, and the verdict on it is final."""
    for _ in range(5):
        ran = job.profile(waits, "balanced", ranks=2)
        if ran.truth("wait", 0) + ran.truth("wait", 1) < 0.02:
            assert not job.view("findings").rows
            job.run(CLONE_RANKS, job.results, 16384, "clones")
            assert not job.view("findings", path="clones").rows
            return
    pytest.skip("the machine is too busy for a balanced run")


def test_many_small_messages(job, waits):
    job.profile(waits, "small_messages", ranks=2)
    assert "300000 messages" in job.view("findings").one(kind="messages")["text"]


@pytest.mark.wall_time
def test_a_rank_that_sleeps_is_slower_and_not_busier(job, waits):
    if not OPEN_MPI:
        pytest.skip("this MPI's waiting ranks keep their cores from those that should be working")
    job.profile(waits, "fixed", ranks=3)
    with timed():
        assert "off its core" in imbalance_found(job)
