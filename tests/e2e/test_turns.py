"""Waits for a turn, a lock or a task are not work, under either OpenMP runtime."""
import pytest

from test_names import require
from wall_time import timed


@pytest.mark.wall_time
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_waits_for_a_turn(job, build, compiler):
    program = build("turns.c", "-fopenmp", "-fno-optimize-sibling-calls",
                    compiler=require(compiler))
    ran = job.profile(program, env={"OMP_WAIT_POLICY": "passive"})
    scenarios = [line.split()[2] for line in ran.out.splitlines()]
    assert len(scenarios) == 15
    constructs = job.view("openmp")
    assert set(constructs.column("caller", "work_s")) == set(scenarios)
    # A wait that is taken for work would add a third at the least.
    with timed():
        assert constructs.column("caller", "work_s") == {
            name: pytest.approx(ran.truth(name), rel=0.25) for name in scenarios}
        assert all(row["wait_s"] > 0.3 * row["work_s"] for row in constructs.rows)
