"""hpcreport: its formats, and what it does with files that are not as they should be."""
import csv
import io
import os
import pty
import shutil
import subprocess

import pytest

from harness import Job
from toolchain import BUILD, CONFIG, HPCREPORT

SOLVER = BUILD / "examples/solver"
VIEWS = ["summary", "ranks", "regions", "imbalance", "mpi", "matrix", "counters"]


@pytest.fixture(scope="module")
def solver_results(tmp_path_factory):
    first = Job(tmp_path_factory.mktemp("solver"))
    first.profile(SOLVER, 50, ranks=4)
    return first.results


@pytest.fixture
def solved(job, solver_results):
    shutil.copytree(solver_results, job.results, symlinks=True)
    return job


def as_csv(value):
    return "" if value is None else str(value).lower() if isinstance(value, bool) else value


@pytest.mark.parametrize("view", VIEWS)
def test_formats_and_files_agree(solved, view):
    table = solved.view(view)
    rows = list(csv.DictReader(io.StringIO(solved.report(view, "results", "--format=CSV").out)))
    assert len(rows) == len(table.rows) > 0
    for text, row in zip(rows, table.rows):
        assert list(text) == list(row)
        assert [float(text[key]) if type(value) in (int, float) else text[key]
                for key, value in row.items()] == [as_csv(value) for value in row.values()]
    assert solved.report(view, "results").out
    assert {row["rank"] for row in solved.view(view, "--per-rank").rows} == {0, 1, 2, 3}
    solved.report("merge", "results", "-o", "copy.hpcprof")
    assert solved.view(view, path="copy.hpcprof").rows == table.rows


def test_top_keeps_the_largest_rows(solved):
    assert [row["region"] for row in solved.view("regions", "--top", "2").rows] == ["(all)", "step"]


def test_the_summary_fits_a_screen_and_is_plain_in_a_pipe(solved):
    ran = solved.report("merge", "results/")
    assert solved.only_run().name in ran.out
    lines = ran.out.splitlines()
    assert len(lines) <= 45 and max(map(len, lines)) <= 80 and ran.out.isascii()
    assert "\x1b" not in ran.out


def test_the_summary_has_colour_and_bars_on_a_terminal(solved):
    ours, theirs = pty.openpty()
    subprocess.run([HPCREPORT, "summary", solved.results], stdout=theirs, check=True,
                   env={"TERM": "xterm"})
    screen = os.read(ours, 1 << 16).decode()
    assert "\x1b[" in screen and "█" in screen


def truncate(path):
    path.write_bytes(path.read_bytes()[:200])


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-20] ^= 4
    path.write_bytes(content)


def from_the_future(path):
    content = bytearray(path.read_bytes())
    content[8] = 99
    path.write_bytes(content)


def from_another_run(path):
    other = Job(path.parents[2])
    other.profile("-r", "other", "true")
    shutil.copy(next(other.folder.glob("other/*/rank-0.hpcprof")), path)


@pytest.mark.parametrize("spoil, said", [
    (os.unlink, "Rank 2 of 4"),
    (truncate, "rank-2.hpcprof is truncated"),
    (flip_a_bit, "rank-2.hpcprof is damaged"),
    (lambda path: path.write_text(""), "rank-2.hpcprof is empty"),
    (lambda path: path.write_text("x,y\n1,2\n"), "rank-2.hpcprof is not an hpcprof result"),
    (from_the_future, "rank-2.hpcprof has a newer format version"),
    (from_another_run, "rank-2.hpcprof belongs to another run"),
])
def test_a_bad_file_is_named_and_the_rest_is_merged(solved, spoil, said):
    spoil(solved.only_run() / "rank-2.hpcprof")
    assert "INCOMPLETE" in solved.report("merge", "results").out
    summary = solved.view("summary", path=solved.only_run() / "merged.hpcprof")
    assert summary.says(said)
    assert [summary.one()[key] for key in ("ranks", "ranks_expected", "complete")] == [3, 4, False]


def test_a_merged_file_never_hides_newer_rank_files(solved):
    late, aside = solved.only_run() / "rank-3.hpcprof", solved.folder / "aside"
    late.rename(aside)
    solved.report("merge", "results")
    shutil.copy(aside, late)
    os.utime(late, (4e9, 4e9))
    for path in (solved.results, solved.only_run() / "merged.hpcprof"):
        assert solved.summary(path=path)["complete"]


def test_merging_again_needs_no_rank_files(solved):
    solved.report("merge", "results")
    for path in solved.only_run().glob("rank-*"):
        path.unlink()
    solved.report("merge", "results")
    assert solved.summary()["ranks"] == 4


def test_merge_replaces_only_merged_files(solved):
    victim = solved.only_run() / "rank-1.hpcprof"
    before = victim.read_bytes()
    assert "not a merged result" in solved.report("merge", "results", "-o", victim, status=2).err
    assert victim.read_bytes() == before


def test_the_newest_run_is_taken_and_named(solved):
    solved.profile("--name", "000", "true")
    ran = solved.report("ranks", "results")
    assert "results/000" in ran.err and "true" in ran.out
    assert "different runs" in solved.report("merge", *solved.runs(), status=2).err


@pytest.mark.parametrize("words, status, said", [
    (["merge", "."], 1, "no hpcprof results in ."),
    (["merge", "absent"], 1, "absent"),
    (["regions", "/dev/null"], 1, "not a regular file"),
    ([], 2, "no command"),
    (["region", "."], 2, "did you mean regions"),
    (["regions"], 2, "no path"),
    (["regions", ".", "--format", "xml"], 2, "text|csv|json"),
    (["regions", ".", "--ranks", "3-1"], 2, "3-1"),
    (["regions", ".", "--by", "size"], 2, "--by size"),
    (["list", ".", "--per-rank"], 2, "--per-rank"),
])
def test_wrong_input_gets_one_clear_line(job, words, status, said):
    ran = job.report(*words, status=status)
    assert ran.out == "" and len(ran.err.splitlines()) == 1 and said in ran.err


def test_names_stay_text(job, build):
    names = ['=SUM(A1)', 'a,"b"', "two\nlines\x1b[31m", "a/b", "(all)", "naïve"]
    job.profile(build("markers.c", compiler=CONFIG["cc"]), "given_names", *names, b"bad\xff")
    regions = job.view("regions")
    assert {row["name"] for row in regions.rows} == {*names, r"bad\xff"}
    assert regions.one(name="a/b")["region"] == r"a\/b"
    assert len(regions.where(region="(all)")) == 1
    assert job.view("regions", "--region", "a/b").one()["calls"] == 1
    cells = {row["name"] for row in csv.DictReader(
        io.StringIO(job.report("regions", "results", "--format", "csv").out))}
    assert {"'=SUM(A1)", 'a,"b"', "naïve"} <= cells
    for view in ("summary", "regions"):
        text = job.report(view, "results").out
        assert "\x1b" not in text and text.encode()
