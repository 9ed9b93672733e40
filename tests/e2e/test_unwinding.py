"""Call stacks through code without sound unwind tables, and under Valgrind."""
import platform
from pathlib import Path

import pytest

from test_names import require
from toolchain import CONFIG, HPCPROF
from wall_time import timed

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the assembly is x86-64's")


def assert_nearly_all_through(job, function, path):
    callgraph = job.view("callgraph")
    total = sum(row["total_s"] for row in callgraph.where(function=function))
    with timed():
        assert total > 0.01
        assert sum(row["total_s"] for row in callgraph.where(function=function)
                   if row["path"].startswith(path)) > 0.97 * total, callgraph.rows


def untabled(build, *flags):
    return build("untabled.c", *flags, compiler=CONFIG["cc"], itt=())


@pytest.mark.wall_time
@pytest.mark.parametrize("kernel, path", [
    ("no_table", "no_table"), ("wrong_table", "wrong_table"), ("calls_on", "calls_on;no_table"),
    ("misleading_table", "misleading_table"), ("frameless", "frameless")])
@pytest.mark.parametrize("flags", ["-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables"])
def test_assembly(job, build, kernel, path, flags):
    job.profile(untabled(build, flags), kernel)
    assert_nearly_all_through(job, path.split(";")[-1], f"main;solver;{path}")


@pytest.mark.wall_time
@pytest.mark.parametrize("kernel", ["framed", "frameless", "dispatching", "no_table"])
def test_generated_code(job, build, kernel):
    job.profile(untabled(build, "-fno-omit-frame-pointer"), kernel, "generated")
    assert_nearly_all_through(job, "[generated code]", "main;solver;[generated code]")


@pytest.mark.wall_time
def test_openblas(job, build):
    libraries = sorted(Path("/usr/lib").glob("*/openblas-*/libopenblas.so.0"))
    if not libraries or " avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("needs OpenBLAS and AVX2")
    program = build("products.c", libraries[0], f"-Wl,-rpath,{libraries[0].parent}",
                    compiler=CONFIG["cc"], itt=())
    job.profile(program, env={"OPENBLAS_CORETYPE": "Haswell", "OPENBLAS_NUM_THREADS": "1"})
    assert_nearly_all_through(job, "dgemm_kernel_HASWELL", "main;solver;dgemm_;")


@pytest.mark.parametrize("outermost", ["hpcprof", "valgrind"])
def test_valgrind_stays_quiet(job, build, outermost):
    valgrind = [require("valgrind"), "-q", "--error-exitcode=9"]
    command = ([HPCPROF, *valgrind] if outermost == "hpcprof" else
               [*valgrind, "--trace-children=yes", HPCPROF])
    program = untabled(build, "-fno-omit-frame-pointer", "-gdwarf-4")
    ran = job.run(*command, program, "wrong_table")
    assert ran.err.splitlines() == ran.messages
    assert job.view("callgraph").where(path="main;solver;wrong_table")
