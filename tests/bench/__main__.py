"""Runs the benchmarks. Each figure is a ratio measured within this one run."""
import argparse
import importlib
import tempfile
from pathlib import Path

PARTS = ("overhead", "latency", "sampling", "children", "merging", "applications")

parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
parser.add_argument("--peer", action="append", default=[], metavar="LIBRARY",
                    help="another PMPI tool to preload and measure; may be repeated")
arguments = parser.parse_args()
for part in arguments.parts:
    if part not in PARTS:
        parser.error(f"no part is named {part}")
for peer in arguments.peer:
    if not Path(peer).is_file():
        parser.error(f"no such library: {peer}")
for part in arguments.parts or PARTS:
    with tempfile.TemporaryDirectory(prefix="hpcprof-bench-") as work:
        importlib.import_module(part).run(Path(work), arguments.peer)
