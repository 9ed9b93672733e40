"""What the PAPI under test can do here, asked of PAPI itself."""
import functools
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from toolchain import CONFIG, compile_program

PAPI_FLAGS = shlex.split(f"{CONFIG['papi_cppflags']} {CONFIG['papi_libs']}")

needs_papi = pytest.mark.skipif(not PAPI_FLAGS, reason="built without PAPI")


@functools.lru_cache(maxsize=None)
def papi_counts(event):
    if not PAPI_FLAGS:
        return False
    with tempfile.TemporaryDirectory() as folder:
        probe = compile_program(Path(__file__).parent / "programs/own_papi.c",
                                Path(folder) / "probe", *PAPI_FLAGS, compiler=CONFIG["cc"])
        return subprocess.run([probe, event], capture_output=True, check=False).returncode == 0
