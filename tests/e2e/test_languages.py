"""The same profile from every language, and beside other libraries and tools."""
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import PROGRAMS
from toolchain import CONFIG, OPEN_MPI, PREFIX, SOURCE, output_of

NOT_WRAPPED = {
    r"MPI_T_.*": "the tools interface is not the program's communication",
    r".*_(c2f|f2c|c2f08|f082c|f2f08|f082f|toint|fromint)":
        "bindings convert handles around every call",
    r"MPI_[A-Z0-9_]+": "Fortran's predefined callbacks and helpers, which are not in mpi.h",
}


def place(source, comment):
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [i for i, line in enumerate(lines, 1) if line.endswith(f" {comment}")]
    return f"{source}:{number}"


def exported_functions(library):
    return {words[2] for words in map(str.split, output_of("nm", "-D", library).splitlines())
            if len(words) == 3 and words[1] in "TW"}


def test_every_function_of_the_library_is_wrapped(build):
    library = re.search(r"libmpi(ch)?\.so\S* => (\S+)", output_of("ldd", build("lifecycle.c")))[2]
    theirs = {name for name in exported_functions(library) if re.match("MPIX?_", name)}
    ours = exported_functions(next(PREFIX.glob("lib*/hpcprof/libhpcprof.so")))
    assert len(theirs) > 300
    assert {name for name in theirs if not {name, f"P{name}"} <= ours
            and not any(re.fullmatch(pattern, name) for pattern in NOT_WRAPPED)} == set()


@pytest.mark.parametrize("binding", ["-DINCLUDE", "-DMODULE", "-DF08"])
def test_fortran(job, build, binding):
    job.profile(build("bindings.F90", binding, "-fallow-argument-mismatch", "-w"), ranks=2)
    assert {row["function"][4:]: (row["calls"], row["bytes_sent"], row["bytes_received"])
            for row in job.view("mpi", "--ranks", "1").rows} == {
        "Init": (1, 0, 0), "Comm_rank": (1, 0, 0), "Comm_size": (1, 0, 0),
        "Comm_get_attr": (1, 0, 0), "Irecv": (3, 0, 120), "Isend": (3, 120, 0),
        "Waitall": (3, 0, 0), "Allreduce": (6, 84, 84), "Allgatherv": (1, 12, 24),
        "Pcontrol": (1, 0, 0), "Barrier": (1, 0, 0), "Finalize": (1, 0, 0)}
    sites = job.view("mpi", "--by", "site")
    assert {row["caller"] for row in sites.rows} == {"bindings"}
    for comment, sent in (("first", 48), ("second", 120)):
        assert sites.one(location=place("bindings.F90", comment))["bytes_sent"] == sent
    assert job.view("regions").one(region="exchange")["calls"] == 6


def test_the_fortran_example(job, build):
    job.profile(build(SOURCE / "examples/ring.f90"), ranks=2)
    assert job.view("mpi", "--region", "pass on").one()["bytes_received"] == 2 * 200 * 800_000


def test_python(job):
    question = "from mpi4py import MPI; print(MPI.get_vendor())"
    asked = subprocess.run([sys.executable, "-c", question],
                           text=True, capture_output=True, check=False)
    if ("Open MPI" if OPEN_MPI else "MPICH") not in asked.stdout:
        pytest.skip("no mpi4py for this MPI")
    job.profile(sys.executable, SOURCE / "examples/ring.py", ranks=2)
    calls = job.view("mpi")
    assert calls.one(function="MPI_Sendrecv_replace")["bytes_received"] == 2 * 200 * 100_000
    assert job.summary()["pauses"] == 2

    job.profile(sys.executable, "-c", "from mpi4py.MPI import COMM_WORLD as w\n"
                "w.send('x' * 999, 1) if w.rank == 0 else w.recv()", ranks=2)
    calls = job.view("mpi")
    assert calls.one(function="MPI_Mrecv")["bytes_received"] == calls.one(
        function="MPI_Send")["bytes_sent"] > 999


def sites_of(job, **where):
    return {(row["function"][4:], row["caller"], row["location"]): row["calls"]
            for row in job.view("mpi", "--by", "site", **where).rows
            if row["function"] not in ("MPI_Init", "MPI_Finalize")}


SITES = {("Allreduce", "physics::Mesh::count", place("sites.cpp", "method")): 3,
         ("Bcast", "physics::share", place("sites.cpp", "inlined")): 6,
         ("Barrier", "physics::meet", place("sites.cpp", "tail call")): 3,
         ("Barrier", "main", place("sites.cpp", "plain")): 3}
CXX_FLAGS = ("-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX")


@pytest.mark.parametrize("flags", [["-pie", "-fPIE"], ["-no-pie", "-gdwarf-4", "-fno-plt"]])
def test_call_sites(job, build, flags):
    job.profile(build("sites.cpp", *CXX_FLAGS, *flags), ranks=3)
    assert sites_of(job) == SITES


def test_symbols_outlive_the_binary(job, build):
    program = Path(shutil.copy(build("sites.cpp", *CXX_FLAGS), job.folder))
    job.profile(program, ranks=3)
    (job.folder / "moved").mkdir()
    program.rename(job.folder / "moved/sites")
    shutil.copy(build("lifecycle.c"), program)
    job.report("merge", "results")
    assert job.view("mpi", "--by", "site").says("rebuilt")
    assert all(caller.startswith("sites+0x") for _, caller, _ in sites_of(job))

    job.report("merge", "results", "--search-dir", "moved")
    shutil.rmtree(job.folder / "moved")
    job.report("merge", "results")
    laptop = shutil.copy(job.only_run() / "merged.hpcprof", job.folder / "laptop.hpcprof")
    assert sites_of(job, path=laptop) == SITES
    assert not job.view("mpi", "--by", "site", path=laptop).says("rebuilt")


def test_no_name_is_borrowed_from_a_nearby_symbol(job, build):
    job.profile(build("sites.cpp", *CXX_FLAGS, "-s"), ranks=1)
    assert all(caller.startswith("sites+0x") for _, caller, _ in sites_of(job))


def test_errors_are_the_same_as_alone(job, build):
    program = build("errors.cpp", *CXX_FLAGS)
    alone = job.run(*job.launcher(1), program)
    assert alone.out.count("handler") >= 7 and "caught" in alone.out
    assert job.profile(program, ranks=1).out == alone.out
    calls = job.view("mpi")
    assert (calls.one(function="MPI_Send")["calls"], calls.one(function="MPI_Send")["bytes_sent"],
            calls.one(function="MPI_Irecv")["bytes_received"],
            calls.one(function="MPI_Barrier")["calls"]) == (3, 0, 32, 1)


def test_a_second_tool_sees_each_call_too(job, build):
    tool = build("second_tool.c", "-shared", "-fPIC", name="libsecond.so")
    ran = job.run(*job.launcher(2), "env", f"LD_PRELOAD={tool}", PREFIX / "bin/hpcprof",
                  build("lifecycle.c"), "plain")
    assert ran.out.count("second tool saw 1") == 2
    assert job.view("mpi").column("function", "calls") == {
        "MPI_Init": 2, "MPI_Comm_rank": 2, "MPI_Barrier": 2, "MPI_Finalize": 2}


def test_a_program_of_another_mpi_runs_and_is_told(job, build):
    other = "mpich" if OPEN_MPI else "openmpi"
    if not shutil.which(f"mpicc.{other}"):
        pytest.skip(f"{other} is not installed")
    program = build("timing.c", compiler=f"mpicc.{other}")
    ran = job.run(f"mpirun.{other}", "-n", 2, PREFIX / "bin/hpcprof", program, "imbalance")
    assert len([line for line in ran.messages if "not measured" in line]) == 1
    summary = job.summary()
    assert (summary["ranks"], summary["mpi_mean_s"], summary["load_balance"]) == (2, None, None)
    assert job.view("regions").one(region="step")["calls"] == 20


def test_a_program_with_mpi_linked_in_runs_and_is_told(job, build):
    archive = Path(output_of(CONFIG["cc"], "-print-file-name=libmpich.a").strip())
    if not archive.is_file():
        pytest.skip("no static MPICH")
    needed = re.findall(r"=> (/\S+)", output_of("ldd", archive.with_suffix(".so")))
    program = build("lifecycle.c", archive, *needed, "-Wl,--as-needed", compiler="mpicc.mpich")
    ran = job.run("mpirun.mpich", "-n", 2, PREFIX / "bin/hpcprof", program, "plain")
    assert len([line for line in ran.messages if "linked statically" in line]) == 1
    assert job.summary()["mpi_mean_s"] is None
