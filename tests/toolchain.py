"""The installed hpcprof under test, and the compilers and launcher of its MPI."""
import json
import os
import shlex
import subprocess
from pathlib import Path

BUILD = Path(os.environ["HPCPROF_BUILD"]).resolve()
PREFIX = Path(os.environ["HPCPROF_PREFIX"]).resolve()
CONFIG = json.loads((BUILD / "tests/build.json").read_text())
SOURCE = Path(CONFIG["source"]).resolve()
(HPCPROF,) = PREFIX.glob("bin/*hpcprof")  # with --program-prefix too
(HPCREPORT,) = PREFIX.glob("bin/*hpcreport")
CLONE_RANKS = BUILD / "tests/bench/clone-ranks"

# Ranks talk through shared memory and loopback only, and may outnumber the cores.
os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    OMPI_MCA_oob_tcp_if_include="lo",
    OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader",
    OMPI_MCA_osc="^ucx",
    HYDRA_IFACE="lo",
    UCX_TLS="self,sm",
    FI_PROVIDER="shm",
    PKG_CONFIG_PATH=str(next(PREFIX.glob("lib*/pkgconfig"))),
)


def output_of(*command):
    return subprocess.run([str(word) for word in command], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


OPEN_MPI = "HYDRA" not in output_of(CONFIG["mpirun"], "--version")
ITT_FLAGS = shlex.split(output_of("pkg-config", "--cflags", "--libs", "hpcprof-itt"))


def intel_itt_flags():
    """Flags for Intel's own static library, or None if ITTAPI_PREFIX is not set."""
    if not os.environ.get("ITTAPI_PREFIX"):
        return None
    prefix = Path(os.environ["ITTAPI_PREFIX"]).resolve()
    library = prefix / "lib/libittnotify.a"
    if not library.exists():
        raise FileNotFoundError(f"ITTAPI_PREFIX is set, but there is no {library}")
    return ["-isystem", prefix / "include", library, "-ldl"]


# The flags of each library that a marked program can be built with here.
ITT_LIBRARIES = {"hpcprof-itt": ITT_FLAGS}
if intel_itt_flags():
    ITT_LIBRARIES["intel"] = intel_itt_flags()


def compile_program(source, target, *flags, compiler=None):
    """Builds as a user would, with the compiler that suits the source."""
    fortran = source.suffix.lower() == ".f90"
    compiler = compiler or CONFIG["mpifc" if fortran else "mpicxx" if source.suffix == ".cpp"
                                  else "mpicc"]
    # GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too short.
    language = (["-J", target.parent] if fortran else
                ["-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter",
                 "-Wno-unknown-warning-option", "-Wno-stringop-overflow",
                 "-Wno-stringop-overread", "-Wno-nonnull"])
    output_of(*shlex.split(compiler), "-O2", "-g", "-pthread", *language, source, *flags, "-o",
              target)
    return target
