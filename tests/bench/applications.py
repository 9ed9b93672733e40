"""Whole programs with and without hpcprof, and what a rank pays to start."""

import os
import random
import statistics
from pathlib import Path

from toolchain import CONFIG, HPCPROF, compile_program
from verdicts import timed, verdict
from workloads import gromacs, hpcc, lammps

PAIRS = int(os.environ.get("HPCPROF_BENCH_PAIRS", "12"))


def paired(measure, pairs):
    """(alone, profiled), each pair in a random order so that drift hits both alike."""
    chance = random.Random(1)
    for _ in range(pairs):
        results = {side: measure([HPCPROF] * side) for side in chance.sample([0, 1], 2)}
        yield results[0], results[1]


def report_start(work):
    startup = compile_program(Path(__file__).parent / "startup.c", work / "startup")
    print("\nA rank's start, median of paired runs")
    seconds = statistics.median(profiled - alone for alone, profiled in paired(
        lambda prefix: timed(work, *prefix, "true")[0], 50))
    verdict("ms more, from launch to exit", "", 1000 * seconds, 10)
    kibibytes = statistics.median(profiled - alone for alone, profiled in paired(
        lambda prefix: int(timed(work, CONFIG["mpirun"], "-n", 1, *prefix, startup)[1]), 5))
    verdict("MB more memory", "", kibibytes * 1024 / 1e6, 8)


def run(work, peers):
    report_start(work)
    print(f"\nPer cent slower, whole mpirun on 2 ranks: median of {PAIRS} pairs, and the quartiles")
    for name, command in (("LAMMPS", lammps(2500, balanced=1)), ("HPCC", hpcc(work, 2500)),
                          ("GROMACS", gromacs(work, 1400, 1))):
        times = list(paired(lambda prefix, command=command: timed(
            work, CONFIG["mpirun"], "-n", 2, *prefix, *command)[0], PAIRS))
        low, median, high = statistics.quantiles(
            [100 * (profiled / alone - 1) for alone, profiled in times], n=4)
        verdict(f"{name}, {statistics.median(alone for alone, _ in times):.1f} s",
                f"{low:+.1f} to {high:+.1f}", median, 1)
