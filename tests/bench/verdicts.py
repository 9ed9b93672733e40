"""How the benchmarks time a command, and print a figure beside its target."""

import subprocess
import time


def verdict(name, figure, ratio, target):
    outcome = "met" if ratio <= target else "MISSED"
    print(f"  {name:<40}{figure:>16}{ratio:9.3f}   target {target:<6g}{outcome}", flush=True)


def timed(work, *command, **options):
    """Seconds, and what the command printed."""
    start = time.perf_counter()
    ran = subprocess.run([str(word) for word in command], cwd=work, check=True, text=True,
                         **{"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, **options})
    return time.perf_counter() - start, ran.stdout
