"""What sampling costs a long run, and a short one beside perf record."""

import json
import shutil
import statistics
import subprocess
from pathlib import Path

from toolchain import CONFIG, HPCPROF, HPCREPORT, compile_program
from verdicts import timed, verdict

LONG_S = 10


def samples(work):
    return json.loads(timed(work, HPCREPORT, "summary", "results", "--format", "json")[1])[
        "rows"][0]["samples"]


def run(work, peers):
    compute = compile_program(Path(__file__).parent / "compute.c", work / "compute",
                              compiler=CONFIG["cc"])
    alone_ns, profiled_ns = (float(timed(work, *prefix, compute, LONG_S)[1].split()[1])
                             for prefix in ([], [HPCPROF]))
    taken = samples(work)
    print(f"\nSampling: {taken} samples in {LONG_S} s, "
          f"{(profiled_ns - alone_ns) / taken / 1000:.1f} us each")
    verdict("per cent of a compute-bound run", "", (profiled_ns - alone_ns) / LONG_S / 1e7, 0.5)

    runs = [(timed(work, HPCPROF, compute, 0.01)[0], samples(work)) for _ in range(15)]
    seconds, taken = (statistics.median(column) for column in zip(*runs))
    print(f"A 10 ms program: the whole command takes {1000 * seconds:.1f} ms")
    verdict("250 samples, against those taken", f"{taken}", 250 / taken, 1)
    try:
        perf = statistics.median(timed(work, shutil.which("perf") or "perf", "record", "-o",
                                       "perf.data", compute, 0.01)[0] for _ in range(5))
        verdict("against perf record", f"{1000 * perf:.0f} ms", seconds / perf, 0.1)
    except (OSError, subprocess.CalledProcessError):
        print("  perf record does not run here")
