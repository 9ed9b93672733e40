"""Metrics, placement, memory, I/O and --check."""

import re

import pytest

from harness import close_to
from papi_support import PAPI_FLAGS, papi_counts, preset_file
from toolchain import CONFIG, HPCPROF, OPEN_MPI
from wall_time import timed

# Each preset becomes a multiple of the page faults, which real PAPI counts without a PMU.
PRESETS = {"PAPI_TOT_CYC": 40, "PAPI_TOT_INS": 60, "PAPI_FP_OPS": 32, "PAPI_RES_STL": 10,
           "PAPI_L3_TCM": 2, "PAPI_L3_TCA": 8, "PAPI_BR_MSP": 1, "PAPI_BR_INS": 20,
           "PAPI_VEC_INS": 9, "PAPI_FP_INS": 12, "PAPI_MEM_SCY": 4, "PAPI_L1_DCM": 3}
FAULTS = 20000
TWO_SOCKETS = "package:2 numa:1 l3:1 core:2 pu:1(indexes=0,2,1,3)"


@pytest.fixture
def machine(build):
    return build("machine.c", compiler=CONFIG["cc"])


@pytest.mark.parametrize("options", [(), ("--events", "all")])
def test_each_formula_through_real_papi(job, machine, options):
    presets = preset_file(job.folder, PRESETS)
    if not presets:
        pytest.skip("this PAPI cannot count the kernel's software events here")
    job.profile(*options, machine, "faults", env={"PAPI_CSV_EVENT_FILE": str(presets)})
    seconds = job.view("regions").one(name="faults")["time_s"]
    working = job.view("counters").one(name="faults", event="working-time")["value"]
    known = {"ipc": 1.5, "clock_rate": 40 * FAULTS / working / 1e9,
             "gflops": 32 * FAULTS / seconds / 1e9, "stall_share": 0.25,
             "memory_traffic": 128 * FAULTS / seconds / 1e9, "arithmetic_intensity": 0.25,
             "cache_miss_rate": 0.25, "branch_miss_rate": 0.05, "vectorised_share": 0.75,
             "memory_bound_share": 0.1, "l1_misses": 50}
    measured = job.view("metrics", "--region", "faults").column("metric", "value")
    del measured["core_utilisation"]
    assert measured == pytest.approx(known, rel=0.01)


def test_a_metric_without_its_events_says_why(job, machine):
    job.profile("--collect", "hotspots", machine, "faults")
    row = job.view("metrics").one(region="(all)", metric="ipc")
    assert row["value"] is None and "PAPI_TOT_INS" in row["reason"]


def test_flops_of_a_known_kernel(job, machine):
    if not (papi_counts("PAPI_FP_OPS") or papi_counts("PAPI_DP_OPS")):
        pytest.skip("no PMU here that counts floating-point operations")
    job.profile("--events", "gflops", machine, "flops")
    seconds = job.view("regions").one(name="flops")["time_s"]
    assert job.view("metrics").one(name="flops", metric="gflops")["value"] * seconds == close_to(
        0.2)


@pytest.mark.wall_time
def test_spinning_in_mpi_is_not_utilisation(job, build, two_cores):
    job.run(*job.launcher(2), "--bind-to", "core", HPCPROF, build("waits.c"), "fixed")
    utilisation = job.view("metrics").one(region="(all)", metric="core_utilisation")
    with timed():
        assert utilisation["value"] == close_to(job.summary()["parallel_efficiency"], 0.15)


def test_memory_and_io(job, machine):
    job.profile(machine, "memory_and_files")
    rank = job.view("ranks").one()
    assert 64 << 20 < rank["peak_rss_bytes"] < 96 << 20
    assert (rank["bytes_written"], rank["bytes_read"]) == (close_to(3e6, 0.02), close_to(1e6, 0.1))
    assert job.view("hosts").one()["peak_rss_bytes"] == rank["peak_rss_bytes"]


def placed(job, cpus, *command):
    """Two ranks, each bound to its CPUs, where CPUs 0 and 1 are in different sockets."""
    if re.search("^placement +no", job.profile("--check").out, re.M):
        pytest.skip("built without hwloc")
    words = [word for own in cpus for word in (
        ":", "-n", 1, "env", f"HWLOC_SYNTHETIC={TWO_SOCKETS}", "taskset", "-c", own,
        HPCPROF, *command)]
    job.run(CONFIG["mpirun"], *words[1:])
    return job.view("placement")


@pytest.mark.parametrize("cpus, problem, remedy", [
    (("0", "1"), None, None),
    (("0", "0"), "shares a core", "--bind-to core"),
    (("0,1", "0,1"), "spans NUMA nodes", "--bind-to numa"),
])
def test_placement_on_two_sockets(job, two_cores, cpus, problem, remedy):
    placement = placed(job, cpus, "true")
    assert [row["problem"] for row in placement.rows] == [problem, problem]
    assert placement.says(remedy) if remedy else not placement.notes
    assert job.view("hosts").one()["numa_nodes"] == 2
    assert len(list(job.only_run().glob("hosts-*/*"))) == 1


def test_more_threads_than_bound_cores(job, build, two_cores):
    threads = build("threads.c", "-fopenmp", compiler=CONFIG["cc"])
    placement = placed(job, ("0",), threads, "inner_barriers")
    assert placement.one()["problem"] == "too many threads" and placement.says("--cpus-per-task")
    assert len(job.view("placement", "--per-thread").rows) == 2


@pytest.mark.wall_time
def test_real_bad_bindings(job, build, two_cores):
    live = build("live.c")
    job.run(*job.launcher(2), "--bind-to", "none", HPCPROF, live, "vtune")
    if job.view("placement").rows[0]["cores"] is None:
        pytest.skip("built without hwloc")
    assert {row["problem"] for row in job.view("placement").rows} == {"unbound"}
    job.run(*job.launcher(2), "--bind-to", "none", "taskset", "-c", "0", HPCPROF, live, "vtune")
    finding = job.view("findings").one(kind="placement")
    assert "sharing a core" in finding["text"]
    with timed():
        assert not OPEN_MPI or finding["saving_s"] == close_to(
            job.summary()["collected_max_s"] / 2, 0.2)


def test_check(job, build):
    report = job.profile("--check", ranks=2).out
    assert report.count("hardware counters") == 1 and not job.results.exists()
    denied = job.run(build("deny_perf.c", compiler=CONFIG["cc"]), HPCPROF, "--check").out
    assert "perf_event_paranoid" in denied or "denies perf_event_open" in denied
    job.profile("--check", "--collect", "nonsense", status=2)


def test_a_program_that_uses_papi_itself(job, build):
    event = next(filter(papi_counts, ("PAPI_TOT_INS", "perf::PAGE-FAULTS")), None)
    if not event:
        pytest.skip("this PAPI cannot count the kernel's software events here")
    job.profile("--events", event, build("own_papi.c", *PAPI_FLAGS, compiler=CONFIG["cc"]), event)
    counters = job.view("counters")
    assert counters.one(event=event)["value"] is None and counters.says("PAPI itself")
