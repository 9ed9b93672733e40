"""Programs that a profiler could crash, hang or change behave as they do alone."""

import os
import platform
import shutil
import subprocess

import pytest

from conftest import PROGRAMS
from harness import close_to
from toolchain import CONFIG, HPCPROF
from wall_time import timed


def assert_unharmed(job, *command, options=(), before=()):
    alone = job.run(*before, *command, status=None)
    profiled = job.run(*before, HPCPROF, *options, *command, status=None)
    assert (profiled.status, profiled.out) == (alone.status, alone.out)
    assert profiled.err.splitlines()[1:] == alone.err.splitlines()
    return alone


@pytest.fixture
def stacks(build):
    return build("stacks.c", "-D_FORTIFY_SOURCE=2", "-Wl,-z,now", compiler=CONFIG["cc"])


@pytest.fixture
def resources(build):
    return build("resources.c", compiler=CONFIG["cc"])


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario", ["exit_in_handler 8192", "exit_in_handler 65536",
                                      "exit_in_small_thread"])
def test_an_exit_on_a_small_stack_leaves_the_profile(job, stacks, scenario):
    if assert_unharmed(job, stacks, *scenario.split()).status == 42:
        with timed():
            assert job.view("hotspots").one(function="compute")["total_s"] == close_to(0.05, 0.25)


@pytest.mark.parametrize("scenario", [
    "exit_in_handler 2048", "untouched_stack 2048", "untouched_stack 8192", "seen_from_handlers",
    "overflows", "overflow_without_a_stack", "small_fibre"])
def test_the_programs_stacks_are_its_own(job, stacks, scenario):
    assert_unharmed(job, stacks, *scenario.split())


def test_a_signal_for_the_process_stays_on_its_main_thread(job, stacks):
    assert assert_unharmed(job, stacks, "time_outs").status == 0


@pytest.mark.wall_time
def test_large_handlers_run_and_are_sampled(job, stacks):
    assert assert_unharmed(job, stacks, "large_handlers").status == 0
    with timed():
        assert job.view("hotspots").one(function="compute")["total_s"] > 0.15


@pytest.mark.parametrize("options", [(), ("--trace",)], ids=str)
@pytest.mark.parametrize("scenario", ["cancel_at_start", "cancel_pending", "cancel_anywhere"])
def test_threads_are_cancelled_only_where_they_would_be(job, resources, scenario, options):
    assert assert_unharmed(job, resources, scenario, options=options).status == 0
    assert job.summary()["complete"]


@pytest.mark.wall_time
@pytest.mark.parametrize("scenario, work_s", [
    ("all_descriptors", 0.3), ("all_descriptors_alone", 0.3), ("close_all", 0.3),
    ("lowest_descriptor", None), ("enter_namespace", None)])
def test_every_descriptor_is_the_programs(job, resources, scenario, work_s):
    # PAPI's counters are the one thing that must keep descriptors.
    assert_unharmed(job, resources, scenario, options=("--collect", "hotspots"))
    assert job.summary()["complete"] and job.summary()["peak_rss_max_bytes"]
    if work_s:
        with timed():
            assert job.view("hotspots").one(function="after")["total_s"] == close_to(work_s, 0.15)


def test_the_program_can_have_as_many_threads(job, resources):
    if job.run(resources, "twenty_thousand_threads", status=None).status != 0:
        pytest.skip("this host allows fewer threads")
    job.profile(resources, "twenty_thousand_threads")
    assert job.view("summary").says("while 4096 others were alive")


def test_threads_that_come_and_go_leave_the_program_its_address_space(job, resources):
    job.profile(resources, "brief_threads_in_little_space")
    regions = job.view("regions")
    assert regions.one(name="brief")["calls"] == 600 and not regions.says("Memory ran out")


# The sanitizers do not know the wider address randomisation of recent kernels.
FIXED_ADDRESSES = ["setarch", platform.machine(), "-R"]


def sanitized(build, compiler, *flags):
    try:
        return build("sanitized.c", *flags, compiler=compiler, itt=())
    except (OSError, subprocess.CalledProcessError):
        return pytest.skip(f"{compiler} cannot build with {flags}")


@pytest.mark.wall_time
@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-fsanitize=thread"), ("gcc", "-fsanitize=thread -static-libtsan"),
    ("clang", "-fsanitize=thread"), ("clang", "-fsanitize=memory"), ("gcc", "-fsanitize=address"),
    ("clang", "-fsanitize=address"), ("gcc", "-fsanitize=leak")])
def test_a_sanitizer_finds_nothing_in_us(job, build, compiler, flags):
    program = sanitized(build, compiler, *flags.split())
    assert assert_unharmed(job, program, before=FIXED_ADDRESSES).status == 0
    work_s = sum(row["self_s"] for row in job.view("hotspots").rows)
    assert job.view("hotspots").where(function="compute")
    with timed():
        assert work_s == close_to(0.3, 0.5)


def test_a_sanitizer_still_finds_the_programs_race(job, build):
    program = sanitized(build, "gcc", "-fsanitize=thread")
    ran = job.run(*FIXED_ADDRESSES, HPCPROF, program, "races", status=66)
    assert ran.err.count("WARNING: ThreadSanitizer") == 1 and "'racy'" in ran.err


@pytest.mark.wall_time
@pytest.mark.parametrize("arguments", [(), ("fails",)], ids=str)
def test_a_go_program_finishes(job, tmp_path_factory, arguments):
    if not shutil.which("go") or platform.machine() != "x86_64":
        pytest.skip("needs Go, on x86-64")
    folder = tmp_path_factory.getbasetemp() / "go"
    subprocess.run(["go", "build", "-buildvcs=false", "-o", folder / "crunch",
                    PROGRAMS / "crunch.go"],
                   check=True, env={**os.environ, "GOCACHE": str(folder / "cache")})
    assert assert_unharmed(job, folder / "crunch", *arguments).status == len(arguments)
    assert job.summary()["complete"]
    with timed():
        assert job.view("hotspots").one(function="main.crunch")["self_s"] == close_to(0.55, 0.25)
