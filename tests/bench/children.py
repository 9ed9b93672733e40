"""What threads and child processes that do nothing cost, in time and in files."""
from pathlib import Path

from toolchain import CONFIG, HPCPROF, compile_program
from verdicts import timed


def microseconds(work, *command):
    return {name: float(ns) / 1000
            for name, ns in map(str.split, timed(work, *command)[1].splitlines())}


def run(work, peers):
    program = compile_program(Path(__file__).parent / "children.c", work / "children",
                              compiler=CONFIG["cc"])
    alone, profiled = microseconds(work, program), microseconds(work, HPCPROF, program)
    print("\nus from start to end, 3,000 of each     alone  profiled    ratio")
    for name, us in alone.items():
        print(f"  {name:<35}{us:8.0f}{profiled[name]:10.0f}{profiled[name] / us:9.2f}")
    files = [path for path in work.glob("results/*/**/*") if path.is_file()]
    print(f"  They leave {len(files)} files.")
