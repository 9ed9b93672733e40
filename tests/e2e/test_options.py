"""Units, and options that do not go together."""

import shutil

import pytest

from toolchain import SOURCE

MERGED = SOURCE / "tests/fixtures/v1/merged.hpcprof"


@pytest.mark.parametrize("options, named", [
    ("--collect counting --sampling-interval 1", "--sampling-interval"),
    ("--sample-event page-faults --collect COUNTING", "--sample-event"),
    ("--sample-event page-faults --sampling-interval 1", "NAME@PERIOD"),
    ("--sample-event cycles@1000 --sampling-interval 1", "NAME@PERIOD"),
    ("--resume-after 5 --duration 1", "--resume-after"),
    ("--resume-after 1min --duration 60", "--resume-after"),
    ("--start-paused --resume-after 0", "--start-paused"),
    ("--only-region a,b --skip-region c,b", "'b'"),
    ("--only-region a/b/c --skip-region b", "'a/b/c'"),
    ("--only-region ,", "needs a value"),
    ("--collect hotspots --collect threading", "twice"),
    ("-r a -o b", "twice"),
    ("--data-limit 200B", "no room"),
    ("--command pause --trace", "--trace"),
    ("--command pause --check", "--check"),
    ("--command pause", "too many"),
    ("--data-limit 10s", "kB, MB, GB"),
    ("--data-limit -1", "kB, MB, GB"),
    ("--duration 10MB", "ms, s, m or min, h"),
    ("--ring-buffer 1ms", "from 0.1 to"),
    ("--sampling-interval 2s", "to 1000 ms"),
])
def test_hpcprof_refuses(job, options, named):
    (message,) = job.profile(*options.split(), "touch", "started", status=2).messages
    assert named in message and not list(job.folder.iterdir())


@pytest.mark.parametrize("options", [
    ["--data-limit", "200MB", "--duration", "10s"], ["-data-limit=1 GiB", "--duration=1:30:00"],
    ["--data-limit", "200", "mb", "--duration", "2", "min"], ["--sampling-interval", "10us"],
    ["--checkpoint-interval", "500MS", "--ring-buffer", "1h30m"], ["--trace", "--trace"],
    ["--duration", "60", "--duration", "1m"], ["--start-paused", "--resume-after", "1ms"],
    ["--sample-event", "cycles", "--sampling-interval", "1"],
    ["--only-region", "a", "--skip-region", "a/b,ab"]], ids=" ".join)
def test_hpcprof_accepts(job, options):
    assert job.profile(*options, "echo", "ran").out == "ran\n"


def test_a_program_may_be_named_like_a_unit(job):
    shutil.copy(shutil.which("echo"), job.folder / "s")
    assert job.profile("--duration", 10, "s", "ran").out == "ran\n"


def test_check_says_that_it_runs_no_program(job):
    assert "'touch' was not run" in job.profile("--check", "touch", "started").err


@pytest.mark.parametrize("words, named", [
    ("callgraph --callers --by line", "--callers"),
    ("hotspots --by line --callers", "--callers"),
    ("regions --by function", "--by function"),
    ("mpi --by site --by size", "twice"),
    ("mpi --region a --region b", "twice"),
    ("mpi --ranks ,", "needs a value"),
    ("mpi --from 1min --to 5s", "later than"),
    ("mpi --from 1MB", "ms, s, m or min, h"),
    ("scaling --top 1", "--top"),
    ("diff --top 1 -o diff.html", "--top"),
    ("command pause --format json", "--format"),
])
def test_hpcreport_refuses(job, words, named):
    (message,) = job.report(*words.split(), MERGED, status=2).err.splitlines()
    assert named in message


def test_a_window_takes_units(job):
    rows = [job.view("mpi", *window, path=MERGED).rows for window in (
        ["--to", 0.375], ["--to", "375ms"], ["--to", 375, "MS"], ["--to", "0:00.375"])]
    assert rows[1:] == rows[:-1] and rows[0] != job.view("mpi", path=MERGED).rows


def test_what_cannot_narrow_or_be_searched_is_said(job):
    assert job.view("hosts", "--region", "halo", path=MERGED).says("--region does not narrow")
    assert "--search-dir absent" in job.report("mpi", MERGED, "--search-dir", "absent").err
