"""Counters, through real PAPI and from the operating system."""
import shlex

import pytest

from harness import close_to
from papi_support import PAPI_FLAGS, papi_counts
from toolchain import CONFIG
from wall_time import timed

needs_papi = pytest.mark.skipif(not PAPI_FLAGS, reason="built without PAPI")

WIDGETS = "sde:::plant::widgets"


@pytest.fixture
def counting(build):
    return build("counting.c", compiler=CONFIG["cc"])


@pytest.fixture
def with_sde(build, job):
    if not PAPI_FLAGS:
        pytest.skip("built without PAPI")
    program = build("counting.c", "-DWITH_SDE", *shlex.split(" ".join(PAPI_FLAGS).replace(
        "-lpapi", "-lsde")), compiler=CONFIG["cc"])
    probe = job.profile("-r", "probe", "--events", WIDGETS, program, "planted")
    if "no sde component" in probe.err:
        pytest.skip("this PAPI has no sde component")
    return program


def values(job, event, *options):
    return {row["region"]: row["value"]
            for row in job.view("counters", *options).where(event=event)}


def test_planted_counts_are_exact(job, with_sde):
    job.profile("--events", WIDGETS, with_sde, "planted", ranks=2)
    assert values(job, WIDGETS) == {"(all)": 2 * 1822, "outer": 2 * 1321, "outer/inner": 2 * 1001,
                                    "worker": 2 * 500}
    assert all(row["exact"] for row in job.view("counters").where(event=WIDGETS))
    assert job.view("counters", "--per-thread").one(
        rank=1, thread=1, region="(all)", event=WIDGETS)["value"] == 500


def test_region_filters_gate_counters(job, with_sde):
    job.profile("--events", WIDGETS, "--skip-region", "inner", with_sde, "planted")
    assert values(job, WIDGETS) == {"(all)": 821, "outer": 320, "worker": 500}
    job.profile("--events", WIDGETS, "--only-region", "inner", with_sde, "planted")
    assert values(job, WIDGETS) == {"(all)": 1001, "outer": 1001, "outer/inner": 1001}


def test_an_event_that_is_never_registered_is_not_zero(job, with_sde):
    job.profile("--events", "sde:::plant::gadgets", with_sde, "planted")
    assert set(values(job, "sde:::plant::gadgets").values()) == {None}
    assert job.view("counters").says("never registered")


@pytest.mark.wall_time
def test_events_of_the_operating_system(job, counting):
    ran = job.profile(counting, "from_the_system")
    counters = job.view("counters")
    assert counters.one(region="faults", event="page-faults")["value"] == pytest.approx(
        3000, abs=30)
    asleep = {row["event"]: row["value"] for row in counters.where(region="asleep")}
    assert asleep["context-switches"] >= 50
    assert counters.one(region="(all)", event="page-faults")["value"] == close_to(43000, 0.02)
    short = counters.one(region="short", event="page-faults")
    assert not short["exact"]
    with timed():
        assert short["value"] == close_to(40000, 0.25)
        assert counters.one(region="busy", event="cpu-time")["value"] == close_to(ran.truth("busy"))
        assert asleep["cpu-time"] < 0.02 and asleep["context-switches"] < 100


def test_counting_reads_every_instance(job, counting):
    job.profile("--collect", "counting", counting, "from_the_system")
    short = job.view("counters").one(region="short", event="page-faults")
    assert short["exact"] and short["value"] == pytest.approx(40000, abs=10)


def test_a_kernel_event_through_papi(job, counting):
    if not papi_counts("perf::PAGE-FAULTS"):
        pytest.skip("this PAPI cannot count the kernel's software events here")
    job.profile("--events", "perf::page-faults", counting, "from_the_system")
    counted = [row for row in job.view("counters").where(region="short") if "::" in row["event"]]
    assert [row["value"] for row in counted] == [pytest.approx(40000, abs=10)]


def test_instructions_are_counted_by_default(job, counting):
    job.profile(counting, "known_instructions")
    counters = job.view("counters")
    value = counters.one(region="kernel", event="PAPI_TOT_INS")["value"]
    if not papi_counts("PAPI_TOT_INS"):
        assert value is None and counters.says("PAPI_TOT_INS was not counted: ")
        pytest.skip("no PMU here; checked only that this is said")
    assert value == close_to(2e8, 0.01)


@needs_papi
def test_an_unknown_event_is_refused_with_the_nearest_names(job):
    ran = job.profile("--events", "PAPI_TOT_INS,PAPI_TOT_CYX", "touch", "started", ranks=3,
                      status=2)
    assert len(ran.messages) == 1 and "PAPI_TOT_CYC" in ran.messages[0]
    assert not (job.folder / "started").exists() and not job.results.exists()


@needs_papi
def test_an_event_that_the_host_lacks_gets_one_message(job, counting):
    ran = job.profile("--events", " papi_csr_fal ,", counting, "planted", ranks=3)
    assert len([line for line in ran.messages if "cannot count PAPI_CSR_FAL" in line]) == 1
    assert set(values(job, "PAPI_CSR_FAL").values()) == {None}
