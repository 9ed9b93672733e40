"""What the PAPI under test can do here, asked of PAPI itself."""
import functools
import shlex
import subprocess
import tempfile
from pathlib import Path

from toolchain import CONFIG, compile_program

PAPI_FLAGS = shlex.split(f"{CONFIG['papi_cppflags']} {CONFIG['papi_libs']}")


@functools.lru_cache(maxsize=None)
def papi_counts(event):
    """The names of the CPU's PMUs if PAPI can count the event; otherwise none."""
    if not PAPI_FLAGS:
        return []
    with tempfile.TemporaryDirectory() as folder:
        probe = compile_program(Path(__file__).parent / "e2e/programs/own_papi.c",
                                Path(folder) / "probe", *PAPI_FLAGS, compiler=CONFIG["cc"])
        ran = subprocess.run([probe, event, "list"], capture_output=True, text=True, check=False)
        return (ran.stdout.split() or ["perf"]) if ran.returncode == 0 else []


def preset_file(folder, multiples):
    """A PAPI_CSV_EVENT_FILE that defines each preset as a multiple of the page faults, or None."""
    pmus = papi_counts("perf::PAGE-FAULTS")
    if not pmus:
        return None
    path = folder / "presets.csv"
    path.write_text("".join(f"CPU,{pmu}\n" for pmu in pmus) + "".join(
        f"PRESET,{name},DERIVED_POSTFIX,N0|{factor}|*|,perf::PAGE-FAULTS\n"
        for name, factor in multiples.items()))
    return path
