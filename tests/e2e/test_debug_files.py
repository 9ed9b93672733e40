"""Inlined functions and lines, wherever the debug information is and however it is packed."""
import shutil

import pytest

from conftest import PROGRAMS
from harness import line_of
from test_names import require, units
from wall_time import timed

SOURCE = PROGRAMS / "inlining.c"


def build_units(job, compiler, *flags):
    for name, which in (("first", "-DFIRST"), ("second", "-DSECOND")):
        job.run(require(compiler), "-O2", "-g", *flags, which, "-c", SOURCE, "-o", f"{name}.o")
    job.run(compiler, "first.o", "second.o", "-o", "app")


def run_if_able(job, *command):
    if job.run(require(command[0]), *command[1:], status=None).status != 0:
        pytest.skip(f"this {command[0]} cannot do {command[1]}")


def assert_whole(job, *options, **where):
    lines = job.view("hotspots", "--by", "line", *options, **where)
    for outer, inner in (("outer", "inner"), ("second_unit", "second_inner")):
        hot = lines.one(function=inner, location=line_of(SOURCE, "the inner line"))
        call = lines.one(function=outer, location=line_of(SOURCE, "the call"))
        with timed():
            assert (hot["self_s"], call["total_s"]) == (units(3), units(3))
    assert not lines.says("are missing")


def move_away(job, *names):
    (job.folder / "elsewhere").mkdir()
    for name in names:
        shutil.move(job.folder / name, job.folder / "elsewhere")


@pytest.mark.wall_time
@pytest.mark.parametrize("compiler, flags, packer", [
    ("gcc", "-gdwarf-4", "dwp"), ("gcc", "-gdwarf-4 -gz -ffunction-sections", "dwp"),
    ("gcc", "-gdwarf-5", "llvm-dwp"), ("clang", "-gdwarf-4", "llvm-dwp"),
    ("clang", "-gdwarf-5", "llvm-dwp"), ("clang", "-gdwarf-5 -ffunction-sections", "llvm-dwp")])
def test_split_units_and_packages(job, compiler, flags, packer):
    build_units(job, compiler, "-gsplit-dwarf", *flags.split())
    job.profile("./app")
    assert_whole(job)
    run_if_able(job, packer, "first.dwo", "second.dwo", "-o", "app.dwp")
    move_away(job, "first.dwo", "second.dwo")
    assert_whole(job)


@pytest.mark.wall_time
@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_and_separate(job, method):
    build_units(job, "gcc")
    run_if_able(job, "objcopy", f"--compress-debug-sections={method}", "app")
    job.profile("./app")
    assert_whole(job)
    job.run("objcopy", "--only-keep-debug", f"--compress-debug-sections={method}", "app", "app.dbg")
    job.run("objcopy", "--strip-all", "--add-gnu-debuglink=app.dbg", "app")
    assert_whole(job)
    move_away(job, "app.dbg")
    assert job.view("hotspots").says("its debug file app.dbg was not found")
    assert_whole(job, "--search-dir", "elsewhere")


@pytest.mark.wall_time
def test_a_missing_unit_is_named_even_after_a_merge(job):
    build_units(job, "gcc", "-gsplit-dwarf")
    job.profile("./app")
    move_away(job, "second.dwo")
    job.report("merge", job.results, "-o", "merged.hpcprof")
    for path in (job.results, "merged.hpcprof"):
        hotspots = job.view("hotspots", path=path)
        assert hotspots.says("second.dwo was not found")
        with timed():
            assert hotspots.one(function="second_unit")["self_s"] == units(4)
        assert_whole(job, "--search-dir", "elsewhere", path=path)
    shutil.copy(job.folder / "first.dwo", job.folder / "second.dwo")
    assert job.view("hotspots").says("second.dwo is damaged or of another build")
    (job.folder / "app").unlink()
    hotspots = job.view("hotspots", path="merged.hpcprof")
    assert hotspots.says("second.dwo was not found") and not hotspots.says("shown as offsets")
