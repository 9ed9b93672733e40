"""Functions' names: namesakes, long names, other languages, and OpenMP bodies."""
import shutil
import subprocess

import pytest

from conftest import PROGRAMS
from harness import line_of
from toolchain import CONFIG, compile_program
from wall_time import timed

UNIT_S = 0.025
NAME_BYTES_MAX = 1024


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return program


def units(count):
    return pytest.approx(count * UNIT_S, abs=0.7 * UNIT_S)


def self_times(job, **where):
    return job.view("hotspots", **where).column("function", "self_s")


def assert_units(times, expected):
    assert set(expected) <= set(times)
    with timed():
        assert {name: times[name] for name in expected} == {
            name: units(count) for name, count in expected.items()}, times


def build_namesakes(build, *flags):
    return build("namesakes.cpp", PROGRAMS / "namesakes_other.cpp", "-DOMPI_SKIP_MPICXX", *flags)


APART_IN_ANY_BUILD = {"solve(int)": 1, "solve(double)": 3, "setup (namesakes.cpp)": 1,
                      "setup (namesakes_other.cpp)": 3, "alone": 3}


@pytest.mark.wall_time
def test_namesakes_in_every_output(job, build):
    program = shutil.copy(build_namesakes(build), job.folder)
    job.profile(program, ranks=1)
    first, second = (f"operator() ({line_of(PROGRAMS / 'namesakes.cpp', f'the {which} lambda')})"
                     for which in ("first", "second"))
    expected = {**APART_IN_ANY_BUILD, "prepare (namesakes.cpp)": 1, first: 2, second: 4,
                "prepare (namesakes_other.cpp)": 3, "grid::shared": 2}
    times = self_times(job)
    assert_units(times, expected)
    with timed():
        assert job.view("callgraph").one(path="main;solve(double)")["self_s"] == units(3)
    sites = job.view("mpi", "--by", "site").where(function="MPI_Barrier")
    assert sorted(site["caller"] for site in sites) == ["solve(double)", "solve(int)"]
    assert "main;solve(int) " in job.report("export", job.results, "--format", "folded").out

    merged = job.folder / "merged.hpcprof"
    job.report("merge", job.results, "-o", merged)
    (job.folder / "namesakes").unlink()
    assert self_times(job, path=merged) == times
    compared = job.view("diff", merged, path=merged)
    assert_units(compared.column("name", "new_s"), expected)


@pytest.mark.wall_time
def test_namesakes_without_debug_information(job, build):
    job.profile(build_namesakes(build, "-g0"), ranks=1)
    assert_units(self_times(job), APART_IN_ANY_BUILD)


def write_static(folder, name, count):
    folder.mkdir(exist_ok=True)
    source = folder / "util.c"
    source.write_text(f'#include "units.h"\nstatic APART void setup(void) {{ USE_UNITS({count}); }}'
                      f"\nvoid {name}(void) {{ setup(); }}\n")
    return source


def write_main(job, *callees):
    source = job.folder / "main.c"
    source.write_text("".join(f"void {name}(void);\n" for name in callees) +
                      "int main(void) { " + "".join(f"{name}(); " for name in callees) + "}\n")
    return source


@pytest.mark.wall_time
@pytest.mark.parametrize("flags, one, three", [
    (["-g"], "mesh/util.c", "io/util.c"), (["-flto"], "mesh/util.c", "io/util.c"),
    (["-g0"], "util.c #1", "util.c #2")])
def test_statics_in_files_of_one_name(job, flags, one, three):
    sources = write_static(job.folder / "mesh", "a", 1), write_static(job.folder / "io", "b", 3)
    job.profile(compile_program(write_main(job, "a", "b"), job.folder / "app", *sources, *flags,
                                "-I", PROGRAMS, compiler=require("gcc")))
    assert_units(self_times(job), {f"setup ({one})": 1, f"setup ({three})": 3})


@pytest.mark.wall_time
def test_diff_when_a_function_gains_a_namesake(job):
    sources = write_static(job.folder / "mesh", "a", 2), write_static(job.folder / "io", "b", 3)
    for count, side in enumerate(("old", "new"), 1):
        program = compile_program(write_main(job, *"ab"[:count]), job.folder / f"{side}_app",
                                  *sources[:count], "-I", PROGRAMS, compiler=CONFIG["cc"])
        job.profile("-r", side, program)
    row = job.view("diff", "new", path="old").one(name="setup")
    with timed():
        assert (row["old_s"], row["new_s"]) == (units(2), units(5))


@pytest.mark.wall_time
def test_diff_of_namesakes_in_two_libraries(job):
    libraries = [compile_program(write_static(job.folder / name, name, count),
                                 job.folder / f"lib{name}.so", "-shared", "-fPIC", "-I", PROGRAMS,
                                 compiler=CONFIG["cc"]) for name, count in (("a", 1), ("b", 3))]
    job.profile(compile_program(write_main(job, "a", "b"), job.folder / "app", *libraries,
                                compiler=CONFIG["cc"]))
    assert_units(job.view("diff", job.results).column("name", "old_s"),
                 {"setup (liba.so)": 1, "setup (libb.so)": 3})


@pytest.mark.parametrize("debug, helpers", [
    ("-g", {"helper (in flow::advect)", "helper (in flow::diffuse)"}),
    ("-g0", {"helper (namesakes.f90 #1)", "helper (namesakes.f90 #2)"})])
def test_fortran_internal_procedures_and_submodules(job, build, debug, helpers):
    job.profile(build("namesakes.f90", "-O0", debug, compiler=require("gfortran"), itt=()))
    paths = job.view("callgraph").column("function", "path")
    assert {paths[name].split(";")[-2] for name in helpers} == {"flow::advect", "flow::diffuse"}
    assert "flow.ending::tidy" in paths


@pytest.mark.wall_time
@pytest.mark.parametrize("flags", [("-DDEPTH=8",), ("-DDEPTH=14",), ("-DDEPTH=22", "-g0")])
def test_long_names_are_cut_and_stay_apart(job, build, flags):
    job.profile(build("long_names.cpp", *flags, compiler=require("g++"), itt=()))
    kernels = {name: seconds for name, seconds in self_times(job).items()
               if name.startswith("kernel<Pair<Pair<")}
    assert len(kernels) == 2
    with timed():
        assert sorted(kernels.values()) == [units(1), units(3)]
    assert max(map(len, kernels)) <= NAME_BYTES_MAX


def tree_symbol(depth):
    """kernel<Pair<Pair<...>, Pair<...>>>(), where each right half refers back to its left."""
    def reference(number):
        digits = ""
        while not digits or number:
            number, digit = divmod(number, 36)
            digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[digit] + digits
        return f"S{digits}_"
    return ("_Z6kernelI4PairI" + "S0_I" * (depth - 1) + "iiE" +
            "".join(reference(level) + "E" for level in range(1, depth)) + "Evv")


@pytest.mark.parametrize("symbol, start", [
    (tree_symbol(100), "kernel<Pair<Pair<"), (tree_symbol(20000), "kernel<Pair<Pair<"),
    ("_Z5solve" + "Pi" * 1000, "solve"), ("x" * 100000, "xxx")], ids=range(4))
def test_symbols_of_any_length(job, symbol, start):
    source = job.folder / "long.c"
    source.write_text(f'#include "units.h"\nAPART void hot(void) __asm__("{symbol}");\n'
                      "void hot(void) { USE_UNITS(2); }\nint main(void) { hot(); }\n")
    job.profile(compile_program(source, job.folder / "long", "-g0", "-I", PROGRAMS,
                                compiler=CONFIG["cc"]))
    name = job.view("hotspots").rows[0]["function"]
    assert name.startswith(start) and len(name) <= NAME_BYTES_MAX


@pytest.mark.wall_time
@pytest.mark.parametrize("debug", ["-g", "-g0"])
@pytest.mark.parametrize("compiler, flags", [
    ("g++", ()), ("clang++", ()), ("clang++", ("-O0", "-fno-pie", "-no-pie")), ("clang", ("-xc",))])
def test_openmp_bodies_are_named_after_their_function(job, compiler, flags, debug):
    program = job.folder / "outlined"
    subprocess.run([require(compiler), "-O2", "-fopenmp", debug, *flags, PROGRAMS / "outlined.cpp",
                    "-o", program], check=True)
    job.profile(program)
    knows_of_inlining = debug == "-g" or compiler == "g++"
    expected = {"flow": 3, "inlined" if knows_of_inlining else "main": 2}
    if compiler != "clang":
        expected.update({"solve(int)": 2, "solve(double)": 4})
    times = self_times(job)
    assert_units(times, {f"{name} [OpenMP]": count for name, count in expected.items()})
    assert not [name for name in times if ".omp" in name or "._omp" in name]


GO_PROGRAM = """package main

// #include <stdlib.h>
import "C"
import "runtime"

func init() { runtime.LockOSThread() }

type grid struct{ sum int }

//go:noinline
func crunch(g *grid) {
    for i := 0; i < 50000000; i++ { g.sum += i ^ g.sum >> 3 }
}

//go:noinline
func (g *grid) part() {
    for i := 0; i < 50000000; i++ { g.sum += i ^ g.sum >> 4 }
}

func main() {
    g := grid{1}
    crunch(&g)
    g.part()
    C.exit(0)
}
"""


@pytest.mark.parametrize("flags", ["", "-w"])
def test_go_names_keep_their_dots(job, flags):
    (job.folder / "crunch.go").write_text(GO_PROGRAM)
    job.run(require("go"), "build", f"-ldflags={flags}", "crunch.go")
    job.profile("./crunch")
    paths = job.view("callgraph").column("function", "path")
    assert paths["main.crunch"].endswith("main.main;main.crunch")
    assert "main.(*grid).part" in paths


RUST_PROGRAM = """
struct Grid;
trait Step { fn step(&self) -> u64; }
impl Step for Grid {
    #[inline(never)]
    fn step(&self) -> u64 {
        let (mut i, mut sum) = (0u64, 1u64);
        while i < 50_000_000 { sum = sum.wrapping_mul(sum | 3) ^ i; i += 1; }
        sum
    }
}
fn main() { println!("{}", Grid.step()); }
"""


@pytest.mark.parametrize("debug", ["0", "2"])
def test_rust_names(job, debug):
    (job.folder / "heat.rs").write_text(RUST_PROGRAM)
    job.run(require("rustc"), "-O", f"-Cdebuginfo={debug}", "heat.rs")
    job.profile("./heat")
    assert "<heat::Grid as heat::Step>::step" in self_times(job)
