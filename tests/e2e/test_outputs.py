"""What hpcreport's outputs may replace, and what they give away."""

import os
import re
import shutil
import stat

import pytest

from harness import Job
from toolchain import BUILD, HPCREPORT

RUN = "results/first"
COMMANDS = [f"mpi {RUN}", f"summary {RUN}", f"regions {RUN} --format csv", "list results",
            f"hotspots {RUN} --format json", f"html {RUN}", f"merge {RUN}",
            f"export {RUN} --format folded", f"export {RUN} --format perfetto",
            f"diff {RUN} results/second", f"diff {RUN} results/second --format html",
            "scaling results --format csv"]
USERS_FILES = {"mine.c": "int main(void) { return 0; }\n", "mine.csv": "function,calls\nf,3\n",
               "mine.json": '{"rows": [1, 2]}\n', "mine.htm": "<!DOCTYPE html>\n<p>mine\n",
               "input.deck": "steps 100\nsize 64\n"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("outputs"))
    job.profile("--name", "first", "--trace", BUILD / "examples/solver", 10, ranks=2)
    job.profile("--name", "second", BUILD / "examples/tasks")
    job.report("merge", "results/second", "-o", "results/second.merged")
    return job


@pytest.fixture
def ran(job, original):
    shutil.copytree(original.results, job.results, symlinks=True)
    return job


def write(job, command, output, **options):
    return job.report(*command.split(), "-o", output, **options)


def contents(job):
    return {path: path.read_bytes() for path in job.folder.rglob("*") if path.is_file()}


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("command", COMMANDS)
def test_no_result_or_users_file_is_replaced(ran, command):
    for name, text in USERS_FILES.items():
        (ran.folder / name).write_text(text)
    (ran.folder / "soft").symlink_to("mine.c")
    os.link(ran.folder / RUN / "rank-0.hpcprof", ran.folder / "hard")
    before = contents(ran)
    for victim in (*USERS_FILES, "soft", "hard", "results/second.merged", "results",
                   *(f"{RUN}/{name}" for name in ("rank-1.hpcprof", "rank-0.0.trace", "run.id",
                                                  "rank-7.hpcprof", "commands"))):
        refusal = write(ran, command, victim, status=2)
        assert victim in refusal.err.splitlines()[-1] and not refusal.out
    assert contents(ran) == before


@pytest.mark.parametrize("command", COMMANDS)
def test_an_earlier_output_is_replaced_and_keeps_its_mode(ran, command):
    output = ran.folder / "out"
    output.touch(0o600)
    (ran.folder / "link").symlink_to("out")
    for name, mode in (("out", 0o600), ("out", 0o664), ("link", 0o440)):
        output.chmod(mode)
        inode = output.stat().st_ino
        write(ran, command, name)
        assert output.stat().st_size and output.stat().st_ino != inode and mode_of(output) == mode
    assert (ran.folder / "link").is_symlink() and not list(ran.folder.glob("*.part"))


def test_any_table_replaces_any_other(ran):
    views = re.findall(r"^  (\w+) ", ran.report("--help").out.split("Views:")[1], re.M)
    for view in views:
        for options in ("", "--format csv", "--format json"):
            (ran.folder / "out").unlink(missing_ok=True)
            write(ran, f"{view} {RUN} {options}", "out")
            write(ran, f"{view} results/second {options}", "out")
    for command in ("summary", "mpi --by site --per-rank", "hotspots --format csv", "ranks"):
        write(ran, f"{command} {RUN}", "out")
    assert "not one of hpcreport's pages" in write(ran, f"html {RUN}", "out", status=2).err


def test_a_merged_file_is_not_its_own_page(ran):
    before = contents(ran)
    assert "is a merged result" in write(ran, "html results/second.merged",
                                         "results/second.merged", status=2).err
    assert contents(ran) == before


def test_a_merge_of_less_does_not_replace_one_of_more(ran):
    write(ran, f"merge {RUN}", "all.hpcprof")
    assert "rank 1" in write(ran, f"merge {RUN}/rank-0.hpcprof", "all.hpcprof", status=2).err
    (ran.folder / RUN / "merged.hpcprof").write_text("mine")
    ran.report("merge", RUN, status=2)
    assert (ran.folder / RUN / "merged.hpcprof").read_text() == "mine"


def test_descriptors_devices_and_pipes_are_written_to(ran):
    table = ran.report("mpi", RUN).out
    assert write(ran, f"mpi {RUN}", "/dev/stdout").out == table
    assert write(ran, f"mpi {RUN}", "/dev/null").out == ""
    ran.run("bash", "-ec", f"""mpi() {{ "$0" mpi {RUN} -o "$1"; }}
            echo head > log; mpi /dev/fd/1 >> log; mpi /dev/fd/3 3>> log
            mkfifo pipe; cat pipe >> log & mpi pipe; wait; mpi >(cat) | cat >> log
            if mpi /dev/fd/3 3< log; then exit 1; fi
            if "$0" merge {RUN} -o /dev/fd/1 > empty; then exit 1; fi""", HPCREPORT)
    assert (ran.folder / "log").read_text() == "head\n" + 4 * table


def test_a_link_to_nothing_yet_stays_a_link(ran):
    (ran.folder / "link").symlink_to("results/new.txt")
    write(ran, f"mpi {RUN}", "link")
    assert (ran.results / "new.txt").read_text() == ran.report("mpi", RUN).out


def test_an_archive_replaces_nothing(ran):
    export = f"export {RUN} --format otf2"
    (ran.folder / "mine").write_text("mine")
    (ran.folder / "linked").mkdir()
    (ran.folder / "linked/traces.def").symlink_to("../elsewhere")
    before = contents(ran)
    for output in ("mine", "linked", f"{RUN}/rank-0.hpcprof"):
        write(ran, export, output, status=2)
    assert contents(ran) == before


def test_private_results_stay_private(ran):
    (ran.folder / "kept.hpcprof").touch(0o600)
    write(ran, f"merge {RUN}", "kept.hpcprof")
    assert mode_of(ran.folder / "kept.html") == 0o600
    (ran.folder / RUN / "rank-1.hpcprof").chmod(0o600)
    ran.report("merge", RUN, "--remove-rank-files")
    write(ran, f"html {RUN}", "page.html")
    assert [mode_of(ran.folder / name) for name in (
        f"{RUN}/merged.hpcprof", f"{RUN}/report.html", "page.html")] == [0o600] * 3


def test_each_merged_file_has_its_own_page(ran):
    (ran.folder / "out").mkdir()
    for run, name in (("first", "a.hpcprof"), ("second", "b.hpcprof"), ("second", "a"),
                      ("first", "merged.hpcprof"), ("second", "report.hpcprof")):
        write(ran, f"merge results/{run}", f"out/{name}")
    pages = {path.name: '"first"' in path.read_text() for path in ran.folder.glob("out/*.html")}
    assert pages == {"a.html": True, "b.html": False, "a.report.html": False, "report.html": True,
                     "report.hpcprof.report.html": False}


def test_secrets_are_masked_before_they_are_stored(job):
    if not shutil.which("zstd"):
        pytest.skip("zstd is not installed")
    job.profile("--skip-region", "token=hunter1", "sh", "-c", "API_KEY=hunter2 true --pass hunter3",
                "--Password", "hunter4", "ftp://me:hunter5@host", "--passes", 3)
    summary = job.summary()
    assert summary["command"] == ("sh -c API_KEY=*** true --pass *** --Password *** "
                                  "ftp://me:***@host --passes 3")
    assert summary["options"] == "--skip-region token=***"
    record, at = (job.only_run() / "rank-0.hpcprof").read_bytes(), 28
    frames = b""
    while at < len(record):
        size = 12 + int.from_bytes(record[at + 4:at + 8], "little")
        frames += record[at + 12:at + size]
        at += size
    (job.folder / "sections.zst").write_bytes(frames)
    job.run("zstd", "-d", "sections.zst")
    stored = (job.folder / "sections").read_bytes()
    assert b"--passes 3" in stored and b"hunter" not in stored
