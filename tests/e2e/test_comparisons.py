"""diff and scaling."""

import pytest

from harness import Job, Table, close_to
from wall_time import timed

# Each run's ranks, stretch and compiler flags. The slower one is of another build, as it would be
# after a change.
RUNS = {"one": (1, 1, []), "two": (2, 1, []), "four": (4, 1, []), "slower": (2, 2, ["-O1"])}


def make_runs(job, build, *names):
    job.ran = {}
    for name in names:
        ranks, stretch, flags = RUNS[name]
        job.ran[name] = job.profile("--name", name, build("compared.c", *flags), stretch,
                                    ranks=ranks)
    return job


@pytest.fixture(scope="module")
def runs(build, tmp_path_factory):
    """A test of timed figures makes its own, so that another try measures them again."""
    return make_runs(Job(tmp_path_factory.mktemp("runs")), build, "two", "four", "slower")


def compare(runs, command, *words, status=0):
    words = [runs.results / word if word in runs.ran else word for word in words]
    return runs.report(command, *words, "--format", "json", status=status)


@pytest.mark.wall_time
def test_diff_names_what_changed(job, build):
    runs = make_runs(job, build, "two", "slower")
    table = Table(compare(runs, "diff", "two", "slower").out)
    assert table.rows[0]["kind"] == "total"
    with timed():
        assert table.rows[0]["change"] == close_to(2 / 3, 0.2)
    changed = table.one(kind="region", name="divided")
    for column, name in (("old_s", "two"), ("new_s", "slower")):
        planted_s = sum(runs.ran[name].truth("divided", rank) for rank in (0, 1))
        with timed():
            assert changed[column] == close_to(planted_s)
    assert changed["change"] == pytest.approx(changed["new_s"] / changed["old_s"] - 1)


@pytest.mark.parametrize("words, status", [
    (("two", "slower", "--fail-above", 20), 3),
    (("two", "slower", "--fail-above", "20%"), 3),
    (("two", "slower", "--fail-above", 200), 0),
    (("slower", "two", "--fail-above", 0), 0),
    (("two", "slower", "--fail-above", 40, "--region", "repeated"), 0),
    (("two", "slower", "--fail-above", 20, "--region", "absent"), 4),
    (("two", "four", "--fail-above", 20), 4),
    (("two", "four"), 0),
    (("two", "slower", "--region", "absent"), 2),
    (("two",), 2),
])
def test_the_threshold(runs, words, status):
    compare(runs, "diff", *words, status=status)


def test_an_incomplete_run_cannot_pass(runs):
    ran = compare(runs, "diff", "two", runs.results / "two/rank-0.hpcprof", "--fail-above", 99,
                  status=4)
    assert "is incomplete" in ran.err


@pytest.mark.wall_time
def test_scaling(job, build):
    runs = make_runs(job, build, "one", "two", "four")
    table = Table(compare(runs, "scaling", "four", "one", "two").out)
    assert table.one(ranks=4)["efficiency"] == pytest.approx(table.one(ranks=4)["speedup"] / 4)
    with timed():
        assert table.column("ranks", "speedup") == {1: 1, 2: close_to(5 / 3, 0.15),
                                                    4: close_to(2.5, 0.15)}
        assert table.says("Region repeated stops scaling after 1 rank")
        assert not table.says("divided")


@pytest.mark.wall_time
def test_weak_scaling(job, build):
    runs = make_runs(job, build, "one", "slower")
    table = Table(compare(runs, "scaling", "one", "slower", "--weak").out)
    with timed():
        assert table.one(ranks=2)["efficiency"] == close_to(1, 0.1) and not table.says("stops")
