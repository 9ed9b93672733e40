"""Thousands of ranks, cloned from a real run, and the ways to merge them."""

import os
import pty
import shutil
import signal
import subprocess
import time

import pytest

from harness import Job
from toolchain import CLONE_RANKS, HPCREPORT, output_of

RANKS = 2500
VIEWS = ("summary ranks regions imbalance mpi matrix counters metrics hotspots callgraph waits "
         "placement findings").split()


@pytest.fixture(scope="module")
def cloned(build, tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("cloned"))
    job.profile(build("traced.c"), "compute", ranks=2)
    job.run(CLONE_RANKS, job.only_run(), RANKS, "clones")
    return job


@pytest.fixture
def clones(cloned, job):
    return shutil.copytree(cloned.folder / "clones", job.folder / "clones", copy_function=os.link)


def damage(clones, rank):
    (path,) = clones.glob(f"*/rank-{rank}.hpcprof")
    whole = path.read_bytes()
    path.unlink()
    path.write_bytes(whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:])


def test_counts_stay_exact(job, clones):
    job.report("merge", clones, "--remove-rank-files")
    assert not list(clones.glob("*/*.hpcprof"))
    assert job.summary(path=clones)["ranks"] == RANKS
    assert job.view("mpi", path=clones).one(function="MPI_Allreduce")["calls"] == 20 * RANKS
    assert len(job.view("matrix", path=clones).rows) == RANKS


def test_threads_and_mpi_give_the_same_as_one_core(job, clones):
    damage(clones, 2100)
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    results = []
    for name, prefix in (("serial", one_core), ("threads", []), ("mpi", job.launcher(3))):
        (job.folder / name).mkdir()
        ran = job.run(*prefix, HPCREPORT, "merge", clones, "-o", f"{name}/merged")
        assert "rank-2100.hpcprof is damaged" in " ".join(ran.out.split())
        results.append([ran.out, (job.folder / name / "report.html").read_text(),
                        *(job.report(view, f"{name}/merged", "--format", "json").out
                          for view in VIEWS)])
    for serial, threads, mpi in zip(*results):
        assert len({serial, threads, mpi}) == 1
    summary = job.summary(path="mpi/merged")
    assert (summary["ranks"], summary["complete"]) == (RANKS - 1, False)


def test_a_damaged_file_is_not_removed(job, clones):
    damage(clones, 7)
    job.report("merge", clones, "--remove-rank-files")
    assert [path.name for path in clones.glob("*/*.hpcprof")] == ["rank-7.hpcprof"]
    assert job.summary(path=clones / "merged.hpcprof")["ranks"] == RANKS - 1


def test_a_slow_merge_draws_a_progress_bar(job, clones):
    ours, theirs = pty.openpty()
    merge = subprocess.Popen([HPCREPORT, "merge", clones], stdout=subprocess.DEVNULL, stderr=theirs)
    while merge.poll() is None:
        merge.send_signal(signal.SIGSTOP)
        time.sleep(0.03)
        merge.send_signal(signal.SIGCONT)
        time.sleep(0.003)
    assert merge.returncode == 0 and b"#-" in os.read(ours, 1 << 16)


def test_plain_hpcreport_needs_no_mpi():
    assert "libmpi" not in output_of("ldd", HPCREPORT)


def test_a_wide_job_spreads_its_files(job):
    for rank in (0, 2048, 99999):
        job.profile("true", env={"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0",
                                 "SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": "100000"})
    assert len({path.parent for path in job.only_run().rglob("rank-*.hpcprof")}) == 3
    assert job.summary()["ranks_expected"] == 100000
