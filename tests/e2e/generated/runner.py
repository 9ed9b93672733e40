"""Builds generated programs, and runs them alone and profiled."""
import contextlib
import difflib
import os
import signal
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from toolchain import CONFIG, HPCPROF, HPCREPORT, ITT_FLAGS, compile_program

BLOCKS = Path(__file__).parent / "blocks"
HANG_S = 60
MOST_DIFF_LINES = 30
HUNG = "hung"
ENVIRONMENT = dict(
    OMP_WAIT_POLICY="passive",
    OMPI_MCA_ess_singleton_isolated="1",  # no daemon
    OMPI_MCA_opal_signal="",  # no backtraces, which hold addresses
    UCX_ERROR_SIGNALS="",
)


class Builder:
    """Compiles the blocks once. A program links only the runtimes that it uses."""

    def __init__(self, folder):
        self.folder = folder
        optional = {"cxx", "openmp", "mpi", "plugin"}
        self.common = [self.compile(source.name) for source in sorted(BLOCKS.glob("*.c"))
                       if source.stem not in optional]
        cxx = [self.compile("cxx.cpp"), "-lstdc++"]
        self.extras = {"in_std_thread": cxx, "with_exception": cxx,
                       "in_openmp": [self.compile("openmp.c", "-fopenmp"), "-fopenmp"],
                       "with_mpi": [self.compile("mpi.c")]}
        compile_program(BLOCKS / "plugin.c", folder / "libplugin.so", "-shared", "-fPIC",
                        compiler=CONFIG["cc"])

    def compile(self, name, *flags):
        includes = [flag for flag in ITT_FLAGS if flag.startswith("-I")]
        return compile_program(BLOCKS / name, self.folder / f"{name}.o", "-c", "-U_FORTIFY_SOURCE",
                               "-D_FORTIFY_SOURCE=2", *includes, *flags)

    def build(self, program, folder):
        source = folder / "program.c"
        source.write_text(program.source)
        extras = dict.fromkeys(word for block, words in self.extras.items()
                               if block in program.blocks for word in words)
        # Lazy binding would need more than a small stack has.
        return compile_program(source, folder / "program", "-O0", f"-I{BLOCKS}", *self.common,
                               *extras, *ITT_FLAGS, "-rdynamic", f"-Wl,-z,now,-rpath,{self.folder}",
                               compiler=CONFIG["mpicc" if "with_mpi" in program.blocks else "cc"])


@dataclass
class Behaviour:
    status: object
    out: list
    err: list

    def lines(self):
        return [f"status {self.status}", *(f"stderr: {line}" for line in self.err), *self.out]

    def differences(self, other):
        found = difflib.unified_diff(self.lines(), other.lines(), n=2, lineterm="")
        return "\n".join(list(found)[2:MOST_DIFF_LINES])


def kill_all_working_in(folder):
    """A daemon leaves the session and the process group, but stays in the run's own folder."""
    for link in Path("/proc").glob("[0-9]*/task/*/cwd"):
        with contextlib.suppress(OSError):
            if link.samefile(folder):
                os.kill(int(link.parts[2]), signal.SIGKILL)


def observe(program, command, folder):
    folder.mkdir()
    process = subprocess.Popen(["sh", "-c", f'{program.limits} && exec "$@"', "sh", *command],
                               cwd=folder, env={**os.environ, **ENVIRONMENT, "TMPDIR": str(folder)},
                               stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                               stderr=subprocess.PIPE, text=True, errors="replace",
                               start_new_session=True)
    try:
        out, err = process.communicate(timeout=HANG_S)
        status = process.returncode
    except subprocess.TimeoutExpired:
        kill_all_working_in(folder)
        out, err = process.communicate()
        status = HUNG
    return Behaviour(status, out.splitlines(), err.splitlines())


def observe_alone(program, executable, folder):
    alone = observe(program, [executable], folder)
    assert alone.status != HUNG and not any("BROKEN" in line for line in alone.out), (
        f"seed {program.seed} is faulty without hpcprof:\n" + "\n".join(alone.lines()))
    return alone


def unreadable_results(program, folder):
    report = subprocess.run([HPCREPORT, "summary", folder / "results"], capture_output=True,
                            text=True, timeout=HANG_S)
    may_be_absent = program.may_deny_results or program.may_end_unseen
    if report.returncode == 0 or (may_be_absent and report.returncode > 0):
        return ""
    return f"hpcreport summary ended with {report.returncode}: {report.stderr}"


def harm_done(program, executable, alone, options, folder):
    """How the profiled program differs from the one alone, as text; empty if in nothing."""
    profiled = observe(program, [HPCPROF, *options, executable], folder)
    # Where it cannot write, hpcprof has to say so.
    expected = "hpcprof:" if program.may_deny_results else "hpcprof: writing results"
    profiled = replace(profiled, err=[line for line in profiled.err
                                      if not line.startswith(expected)])
    return alone.differences(profiled) or unreadable_results(program, folder)
