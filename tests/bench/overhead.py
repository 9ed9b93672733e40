"""What hpcprof adds to an MPI call and to an ITT task, beside the floor and beside peers."""
import os
import shutil
import statistics
import subprocess
from pathlib import Path

from papi_support import papi_counts, preset_file
from toolchain import (CONFIG, HPCPROF, ITT_FLAGS, SOURCE, compile_program, intel_itt_flags)
from verdicts import verdict

HERE = Path(__file__).parent
MIXES = ("allreduce", "exchange", "iprobe")
ROUNDS = 5


def fastest(tools, program, work, rounds=ROUNDS):
    """For each tool, each line's lowest figure. Tools take turns, so that drift hits all alike."""
    best = {tool: {} for tool in tools}
    for _ in range(rounds):
        for tool, prefix in tools.items():
            ran = subprocess.run([CONFIG["mpirun"], "-n", "1", *map(str, prefix + program)],
                                 cwd=work, text=True, capture_output=True, check=False)
            for words in map(str.split, ran.stdout.splitlines()):
                if len(words) == 2 and words[1].replace(".", "").isdigit():
                    best[tool][words[0]] = min(best[tool].get(words[0], 1e9), float(words[1]))
            for trace in [*work.glob("*_trace"), *work.glob("results")]:
                shutil.rmtree(trace)
    return best


def added(figures, tool, name):
    return figures[tool][name] - figures["alone"][name]


def mean_added(figures, tool):
    return statistics.mean(added(figures, tool, mix) for mix in MIXES)


def with_papi(work):
    """The default events; without a PMU, real PAPI counts software events in their place."""
    presets = None if papi_counts("PAPI_TOT_INS") else preset_file(
        work, {"PAPI_TOT_CYC": 2, "PAPI_TOT_INS": 3})
    return ["env", f"PAPI_CSV_EVENT_FILE={presets}", HPCPROF] if presets else [HPCPROF]


def report_threads(work):
    tools = {"alone": [], "hpcprof": [HPCPROF], "threading": [HPCPROF, "--collect", "threading"]}
    tools = {tool: ["--bind-to", "none", *prefix] for tool, prefix in tools.items()}
    print("\nns added")
    for compiler in filter(shutil.which, ("gcc", "clang")):
        figures = fastest(tools, [compile_program(HERE / "threads.c", work / "threads", "-fopenmp",
                                                  compiler=compiler)], work)
        for threads in (1, 2):
            verdict(f"OpenMP construct, {compiler}, team of {threads}", "",
                    added(figures, "hpcprof", f"construct-{threads}"), 150)
    verdict("free mutex, --collect threading", "", added(figures, "threading", "mutex"), 5)
    verdict("free mutex, by default", "", added(figures, "hpcprof", "mutex"), 0.5)


def report_calls(work, ours, peers):
    calls = compile_program(HERE / "calls.c", work / "calls")
    floor = compile_program(HERE / "floor.c", work / "floor.so", "-shared", "-fPIC", f"-I{SOURCE}")
    tools = {**ours, "hpcprof, PAPI events": with_papi(work),
             "floor": ["env", f"LD_PRELOAD={floor}"]}
    figures = fastest(tools, [calls], work)
    others = {Path(peer).name: ["env", f"LD_PRELOAD={os.path.abspath(peer)}"] for peer in peers}
    figures.update(fastest(others, [calls], work))
    tracers = {"hpcprof --trace": [HPCPROF, "--trace", "--data-limit=0"]}
    if shutil.which("eztrace"):
        tracers["EZTrace"] = ["eztrace", "-t", "openmpi"]
    figures.update(fastest(tracers, [calls, "long"], work, rounds=3))

    floor_ns = mean_added(figures, "floor")
    print(f"\n{'ns added to an MPI call':<26}" + "".join(f"{mix:>11}" for mix in MIXES)
          + f"{'mean':>9}{'x floor':>9}")
    for tool in [name for name in figures if name != "alone"]:
        if all(mix in figures[tool] for mix in MIXES):
            print(f"  {tool:<24}" + "".join(f"{added(figures, tool, mix):11.1f}" for mix in MIXES)
                  + f"{mean_added(figures, tool):9.1f}{mean_added(figures, tool) / floor_ns:9.2f}")
        else:
            print(f"  {tool:<24} did not run")
    return calls, figures, floor_ns


def run(work, peers):
    ours = {"alone": [], "hpcprof": [HPCPROF]}
    calls, figures, floor_ns = report_calls(work, ours, peers)
    costs = [("MPI call, mean of the mixes", mean_added(figures, "hpcprof"), 1.25),
             ("MPI call with PAPI events", mean_added(figures, "hpcprof, PAPI events"), 1.25),
             ("MPI call with --trace", mean_added(figures, "hpcprof --trace"), 2),
             ("paused blocking call", added(figures, "hpcprof", "paused-call"), 0.2),
             ("64-request Waitall, a request", added(figures, "hpcprof", "waitall-64"), 2),
             ("1,000 call sites", added(figures, "hpcprof", "1000-sites"), 2)]
    unbound = {tool: ["--bind-to", "none", *prefix] for tool, prefix in ours.items()}
    costs.append(("four threads",
                  added(fastest(unbound, [calls, "threads"], work), "hpcprof", "four-threads"), 2))
    fortran = compile_program(HERE / "calls.f90", work / "calls-fortran")
    costs.append(("Fortran call (mpi_f08)",
                  added(fastest(ours, [fortran], work), "hpcprof", "fortran"), 2))
    for library, flags in (("hpcprof-itt", ITT_FLAGS), ("Intel's", intel_itt_flags())):
        if flags:
            tasks = compile_program(HERE / "regions.c", work / "regions", *flags,
                                    f"-I{SOURCE}", compiler=CONFIG["cc"])
            times = fastest({**ours, "papi": with_papi(work)}, [tasks], work)
            costs += [(f"ITT task, {library}", added(times, "hpcprof", "task"), 1.5),
                      (f"ITT task, {library}, PAPI events", added(times, "papi", "task"), 1.5),
                      (f"paused ITT task, {library}", added(times, "hpcprof", "paused-task"), 0.2)]

    print(f"\nAgainst the floor of {floor_ns:.1f} ns (two clock reads with no call to overlap "
          f"them take {times['alone']['two-reads']:.1f} ns)")
    for name, cost, target in costs:
        verdict(name, f"{cost:.1f} ns", cost / floor_ns, target)
    if all(mix in figures.get("EZTrace", ()) for mix in MIXES):
        verdict("--trace against EZTrace", "", mean_added(figures, "hpcprof --trace")
                / mean_added(figures, "EZTrace"), 0.333)
    report_threads(work)
