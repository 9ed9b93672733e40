"""Debian's unmodified applications, which are built on Open MPI."""
import re
import shutil

import pytest

import workloads
from harness import close_to
from toolchain import HPCPROF, OPEN_MPI, output_of
from wall_time import timed


def application(name):
    if not shutil.which(name) or not OPEN_MPI or "Open MPI) 4" not in output_of(
            "mpirun", "--version"):
        pytest.skip(f"needs {name} and the Open MPI that it is built on")
    return name


def lammps(*options):
    application("lmp")
    return workloads.lammps(*options)


def thermodynamics(text):
    return text[text.index("Step "):text.index("Loop time")]


def timing_table(text):
    """Each section's (min, mean, max) seconds across ranks."""
    return {name: tuple(map(float, times)) for name, *times in re.findall(
        r"^(\w+) +\| (\S+) +\| (\S+) +\| (\S+) +\|", text, re.MULTILINE)}


@pytest.mark.wall_time
def test_lammps_balance_agrees_with_its_own_table(job, two_cores):
    alone = job.run(*job.launcher(2), *lammps(600))
    profiled = job.profile(*lammps(600), ranks=2)
    assert thermodynamics(profiled.out) == thermodynamics(alone.out)
    work = [times for name, times in timing_table(profiled.out).items() if name != "Comm"]
    own_balance = sum(times[1] for times in work) / sum(times[2] for times in work)
    with timed():
        assert own_balance < 0.85
        assert job.summary()["load_balance"] == pytest.approx(own_balance, abs=0.05)

    sections = timing_table(profiled.out)
    hotspots = job.view("hotspots")
    pair_share = hotspots.one(function="LAMMPS_NS::PairLJCut::compute")["total_s"] / sum(
        row["self_s"] for row in hotspots.rows)
    with timed():
        assert pair_share == pytest.approx(
            sections["Pair"][1] / sum(times[1] for times in sections.values()), abs=0.05)

    with timed():
        finding = job.view("findings").rows[0]
        assert "Rank 0 spends" in finding["text"] and "PairLJCut::compute" in finding["text"]
        assert finding["saving_s"] == close_to(sum(times[2] - times[1] for times in work), 0.25)


def test_lammps_matrix_equals_open_mpis_monitoring(job):
    job.run(*job.launcher(4), "--mca", "pml", "ob1,monitoring", "--mca", "pml_monitoring_enable", 2,
            "--mca", "pml_monitoring_enable_output", 3, "--mca", "pml_monitoring_filename", "seen",
            HPCPROF, *lammps(40))
    monitored = {(int(sender), int(receiver)): (int(messages), int(size))
                 for path in job.folder.glob("seen.*.prof")
                 for sender, receiver, size, messages in re.findall(
                     r"^E\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+) msgs", path.read_text(), re.MULTILINE)}
    assert len(monitored) >= 8
    assert {(row["from"], row["to"]): (row["messages"], row["bytes"])
            for row in job.view("matrix").rows} == monitored


def test_hpcc(job):
    application("hpcc")
    if not workloads.HPCC_EXAMPLE.exists():
        pytest.skip("no example input for hpcc")
    command = workloads.hpcc(job.folder)

    def verification(*prefix):
        job.run(*job.launcher(2), *prefix, *command)
        report = job.folder / "hpccoutf.txt"
        lines = re.findall(r"^(?:Success|HPL_[AXB]?norm\w+|\w*_maxErr|\w*_Errors)=.*",
                           report.read_text(), re.MULTILINE)
        report.unlink()
        return lines

    alone = verification()
    assert "Success=1" in alone and verification(HPCPROF) == alone
    calls = job.view("mpi")
    assert job.summary()["complete"] and calls.one(function="MPI_Alltoall")["bytes_sent"] > 0


@pytest.mark.wall_time
def test_gromacs(job):
    application("gmx_mpi")
    command = [*workloads.gromacs(job.folder, 200, 2), "-c"]
    passive = {"OMP_WAIT_POLICY": "passive"}
    job.run(*job.launcher(2), *command, "alone.gro", env=passive)
    job.profile(*command, "profiled.gro", ranks=2, env=passive)
    assert (job.folder / "profiled.gro").read_text() == (job.folder / "alone.gro").read_text()
    summary = job.summary()
    assert summary["complete"] and summary["threads_max"] == 2
    assert summary["parallel_efficiency"] <= 1 and summary["openmp_efficiency"] <= 1
    with timed():
        assert summary["parallel_efficiency"] > 0.2 and summary["openmp_efficiency"] > 0.1
    assert summary["hybrid_efficiency"] == pytest.approx(
        summary["parallel_efficiency"] * summary["openmp_efficiency"])
