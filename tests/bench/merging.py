"""Merging ranks cloned from a LAMMPS run, beside cat of the same files."""

import os
import subprocess

from toolchain import CLONE_RANKS, CONFIG, HPCPROF, HPCREPORT
from verdicts import timed, verdict
from workloads import lammps

SMALL, LARGE = 16384, 131072
VIEWS = ("summary ranks regions imbalance mpi matrix counters metrics hotspots callgraph waits "
         "openmp locks concurrency placement findings").split()


def fastest(work, *command, rounds=3):
    return min(timed(work, *command, stdout=subprocess.DEVNULL)[0] for _ in range(rounds))


def merge(work, folder):
    """Seconds and peak bytes of a first merge."""
    (work / folder / "merged.hpcprof").unlink(missing_ok=True)
    seconds, peak = timed(work, "python3", "-c", (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    ), HPCREPORT, "merge", folder)[1].split()
    return float(seconds), 1024 * int(peak)


def run(work, peers):
    timed(work, CONFIG["mpirun"], "-n", 2, HPCPROF, "--name", "real", *lammps(600))
    for ranks in (SMALL, LARGE):
        timed(work, CLONE_RANKS, "results/real", ranks, ranks)
    os.sync()
    cat = fastest(work, "sh", "-c", f"cat {SMALL}/ranks-*/*.hpcprof > copy")
    small, _ = min(merge(work, str(SMALL)) for _ in range(3))
    large, peak = min(merge(work, str(LARGE)) for _ in range(2))
    print(f"\nMerging, with the page; cat takes {cat:.2f} s for {SMALL} files")
    verdict(f"{SMALL} ranks, against cat", f"{small:.2f} s", small / cat, 6)
    verdict(f"{LARGE} ranks, against {SMALL}", f"{large:.2f} s", large / small, 10)
    verdict(f"{LARGE} ranks, GB of memory", "", peak / 1e9, 1)
    verdict("the page, MB", "", (work / f"{SMALL}/report.html").stat().st_size / 1e6, 10)
    merged = (work / f"{SMALL}/merged.hpcprof").rename(work / "merged")
    for view in VIEWS:
        seconds = fastest(work, HPCREPORT, view, merged, rounds=2)
        verdict(f"{view}, against the merge", f"{seconds:.2f} s", seconds / small, 1)
