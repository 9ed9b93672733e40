"""Jobs that are controlled, killed or left hanging."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest

from conftest import PROGRAMS, ROUNDS_SCALE
from harness import Table, close_to, line_of, wait_until
from toolchain import HPCPROF
from wall_time import timed


@pytest.fixture
def live(build):
    return build("live.c")


class Running:
    """A job of live.c whose ranks have all started."""

    def __init__(self, job, *command, ranks=2, **options):
        self.job = job
        self.process = job.start(*job.launcher(ranks), HPCPROF, *command, **options)
        lines = sorted(self.process.stdout.readline().split() for _ in range(ranks or 1))
        self.pids = [int(pid) for _, _, pid in lines]
        self.since = time.monotonic()

    def __enter__(self):
        return self

    def __exit__(self, *details):
        if self.process.poll() is None:
            self.kill(signal.SIGKILL, self.pids)

    def finish(self):
        (self.job.folder / "finish").touch()
        return self.job.finish(self.process)

    def kill(self, number, pids):
        for pid in pids:
            try:
                os.kill(pid, number)
            except ProcessLookupError:
                pass
        return self.job.finish(self.process, status=None)


def command(job, *words, status=0):
    return job.run(HPCPROF, "--command", *words, status=status)


def steps(job):
    command(job, "status")
    return sum(row["calls"] for row in job.view("regions").where(region="step"))


@pytest.mark.wall_time
def test_a_running_job_can_be_read_and_merged(job, live):
    with Running(job, live, "steady") as running:
        time.sleep(1.5)
        summary = job.view("summary")
        assert not summary.one()["complete"] and summary.says("Ranks 0-1 did not finish")
        with timed():
            assert time.monotonic() - running.since - summary.one()["collected_mean_s"] < 1.2
        assert "were kept" in job.report("merge", job.results, "--remove-rank-files").err
        running.finish()
    assert job.summary()["complete"]


@pytest.mark.wall_time
def test_pause_resume_mark_and_stop(job, live):
    with Running(job, live, "steady") as running:
        assert "obeyed by 2 ranks" in command(job, "pause").err
        before = steps(job)
        time.sleep(0.3)
        assert steps(job) == before and "paused" in command(job, "status").out
        command(job, "resume")
        wait_until(lambda: steps(job) > before)
        command(job, "mark")
        command(job, "stop")
        last = steps(job)
        command(job, "resume")
        running.finish()
    summary = job.summary()
    assert job.view("regions").one(region="step")["calls"] == last
    assert summary["switched_by"] == "--command paused 1 time, resumed 1 time, stopped"
    with timed():
        assert summary["paused_mean_s"] > 0.3
    assert "no run is going on" in command(job, "pause", status=1).err


def test_a_rank_that_does_not_obey_is_named(job, live):
    with Running(job, live, "steady") as running:
        os.kill(running.pids[1], signal.SIGSTOP)
        assert "Rank 1 did not answer" in command(job, "pause", status=1).err


def test_with_two_runs_one_must_be_chosen(job, live):
    with Running(job, "--name", "one", live, "steady", ranks=1), \
            Running(job, "--name", "two", live, "steady", ranks=1):
        asked = command(job, "pause", status=2).err
        assert "results/one" in asked and "results/two" in asked
        command(job, "pause", "--name", "two")
        assert [job.summary(path=job.results / name)["pauses"] for name in ("one", "two")] == [0, 1]


def test_commands_that_others_could_have_written_are_ignored(job, live):
    with Running(job, live, "steady") as running:
        planted = job.only_run() / "commands"
        planted.touch()
        planted.chmod(0o666)
        planted.write_text("pause\n")
        time.sleep(0.6)
        running.finish()
    assert job.summary()["pauses"] == 0


@pytest.mark.wall_time
def test_a_deadlock_is_shown(job, live):
    with Running(job, live, "deadlock", ranks=3) as running:
        time.sleep(0.5)
        shown = command(job, "status").out
        receiving = line_of(PROGRAMS / "live.c", "hangs receiving")
        waiting = line_of(PROGRAMS / "live.c", "hangs in the barrier")
        assert [line.split()[:5] for line in shown.splitlines()[1:3]] == [
            ["0", "collecting", "MPI_Recv", receiving, "exchange"],
            ["1-2", "collecting", "MPI_Barrier", waiting, "exchange"]]
        running.kill(signal.SIGKILL, running.pids)
    ranks = job.view("ranks")
    assert [(row["in_call"], row["location"]) for row in ranks.rows] == [
        ("MPI_Recv", receiving), ("MPI_Barrier", waiting), ("MPI_Barrier", waiting)]
    with timed():
        assert all(row["duration_s"] > 0.4 and row["mpi_s"] > 0.4 for row in ranks.rows)


@pytest.mark.wall_time
def test_a_balanced_job_that_is_killed_shows_no_imbalance(job, live, two_cores):
    with Running(job, live, "steady") as running:
        time.sleep(1.9)
        running.kill(signal.SIGKILL, running.pids[:1])
    with timed():
        assert job.summary()["load_balance"] > 0.95
        assert not job.view("findings").where(kind="imbalance")


@pytest.mark.parametrize("seed", range(8 * ROUNDS_SCALE))
def test_a_kill_at_a_random_moment(job, live, seed):
    """With a checkpoint every millisecond, many of the kills land in a write."""
    chance = random.Random(seed)
    number = [signal.SIGKILL, signal.SIGTERM, signal.SIGSEGV, signal.SIGABRT][seed % 4]
    options = chance.choice([[], ["--checkpoint-interval", 0.001], ["--trace"],
                             ["--checkpoint-interval", 0.001, "--trace"]])
    with Running(job, *options, live, "steady") as running:
        time.sleep(chance.uniform(0.6, 1.2))
        before = job.view("regions", "--per-rank").where(region="(all)")
        running.kill(number, running.pids[:chance.choice([1, 2])])
    merged = Table(job.report("merge", job.results, "--format", "json").out)
    assert merged.one()["ranks"] == 2 and not merged.one()["complete"]
    assert not merged.says(".hpcprof") and not merged.says(".trace")
    after = job.view("regions", "--per-rank", path=job.only_run() / "merged.hpcprof")
    assert len(before) == 2 and all(
        after.one(rank=row["rank"], region="(all)")["time_s"] >= row["time_s"] for row in before)


@pytest.mark.parametrize("how", ["abort", "fault"])
def test_a_crash_leaves_a_last_checkpoint_and_the_same_status(job, live, how):
    alone = job.run(live, "crash", how, status=None)
    assert job.profile(live, "crash", how, status=None).status == alone.status < 0
    assert job.view("mpi").one(function="MPI_Allreduce")["calls"] == 100
    assert job.view("ranks").one()["ended"] == "signal"


def test_the_programs_own_handler_runs(job, live):
    with Running(job, live, "handled", ranks=None) as running:
        ran = running.kill(signal.SIGTERM, running.pids)
    assert (ran.status, ran.out) == (7, "handled\n")


def test_the_folder_is_removed_in_mid_run(job, live):
    with Running(job, live, "steady") as running:
        wait_until(lambda: shutil.rmtree(job.results, ignore_errors=True)
                   or not job.results.exists())
        time.sleep(1.2)
        ran = running.finish()
    assert len([line for line in ran.messages if "cannot write" in line]) == 1


def test_a_file_size_limit_keeps_the_last_checkpoint(job, live):
    with Running(job, "--trace", live, "steady") as running:
        time.sleep(0.8)
        for pid in running.pids:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (500, 500))
        time.sleep(1.2)
        ran = running.finish()
    assert len([line for line in ran.messages if "cannot write" in line]) == 1
    assert job.summary()["ranks"] == 2 and job.view("regions").one(region="step")["calls"] > 0


def test_a_full_disk_keeps_the_last_checkpoint(job, live):
    job.results.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "none", job.results],
                      capture_output=True, check=False).returncode:
        pytest.skip("mounting a small file system needs root")
    try:
        with Running(job, live, "steady") as running:
            time.sleep(0.8)
            with open(job.results / "filler", "wb", buffering=0) as filler:
                for _ in range(120):
                    try:
                        filler.write(bytes(1 << 20))
                    except OSError:
                        time.sleep(0.01)
            ran = running.finish()
        assert len([line for line in ran.messages if "No space left" in line]) == 1
        assert job.summary()["ranks"] == 2
    finally:
        subprocess.run(["umount", job.results], check=True)


@pytest.mark.wall_time
def test_timers(job, live):
    job.profile("--resume-after", 1.5, "--duration", 2.5, live, "phases", ranks=1)
    summary = job.summary()
    with timed():
        assert summary["collected_mean_s"] == close_to(1, 0.1)
    assert "--resume-after paused 1 time, resumed 1 time" in summary["switched_by"]
    assert "--duration stopped" in summary["switched_by"]


def test_the_program_cannot_lift_resume_after(job, live):
    job.profile("--resume-after", 60, live, "vtune", ranks=1)
    assert job.view("summary").says("never resumed") and not job.view("regions").where(name="late")


def test_vtunes_pause_and_resume(job, live):
    job.profile(live, "vtune", ranks=1)
    assert set(job.view("regions").column("name", "calls")) == {"(all)", "late"}
