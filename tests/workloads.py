"""Inputs for Debian's LAMMPS, HPCC and GROMACS. Each function returns the command to launch."""

import re
import subprocess
from pathlib import Path

from toolchain import SOURCE

HPCC_EXAMPLE = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def lammps(steps, balanced=0):
    return ["lmp", "-in", SOURCE / "examples/uneven.lammps", "-var", "steps", steps,
            "-var", "balanced", balanced, "-log", "none"]


def hpcc(folder, order=1000):
    """For two ranks."""
    text = re.sub(r"^2( +Ps)", r"1\1", HPCC_EXAMPLE.read_text(), flags=re.MULTILINE)
    (folder / "hpccinf.txt").write_text(re.sub(r"(?m)^1000( +Ns)", rf"{order}\1", text))
    return ["hpcc"]


def gromacs(folder, steps, threads):
    """A box of water."""
    (folder / "topol.top").write_text('#include "oplsaa.ff/forcefield.itp"\n'
                                      '#include "oplsaa.ff/spce.itp"\n'
                                      "[ system ]\nwater\n[ molecules ]\n")
    (folder / "grompp.mdp").write_text(f"nsteps = {steps}\ndt = 0.002\ncoulombtype = PME\n")
    for words in ("solvate -cs spc216 -box 4 -o conf.gro -p topol.top", "grompp -maxwarn 2"):
        subprocess.run(["gmx_mpi", *words.split()], cwd=folder, check=True, capture_output=True)
    return ["gmx_mpi", "mdrun", "-nobackup", "-ntomp", threads, "-reprod", "-notunepme",
            "-dlb", "no"]
