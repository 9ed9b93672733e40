"""NetPIPE's small-message latency between two ranks, with and without hpcprof."""
import shutil
import subprocess

from toolchain import CONFIG, HPCPROF, OPEN_MPI

ROUNDS = 5


def latency_ns(netpipe, prefix, work):
    subprocess.run([CONFIG["mpirun"], "-n", "2", *prefix, netpipe, "-l", "8", "-u", "8", "-p", "0",
                    "-n", "200000", "-o", "np.out"], cwd=work, check=True, capture_output=True)
    size, megabits_per_second, _ = map(float, (work / "np.out").read_text().split())
    return size * 8 / (megabits_per_second * 2**20) * 1e9


def run(work, peers):
    netpipe = shutil.which("NPopenmpi" if OPEN_MPI else "NPmpich2")
    if not netpipe:
        print("\nNetPIPE is not installed")
        return
    pairs = [(latency_ns(netpipe, [], work), latency_ns(netpipe, [HPCPROF], work))
             for _ in range(ROUNDS)]
    alone, profiled = (sorted(side)[ROUNDS // 2] for side in zip(*pairs))
    print(f"\nNetPIPE, 8 bytes one way, median of {ROUNDS}: {alone:.0f} ns alone, "
          f"{profiled:.0f} ns under hpcprof")
