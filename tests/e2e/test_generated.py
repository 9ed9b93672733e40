"""Random programs behave under hpcprof as they do alone.

HPCPROF_TEST_SEEDS=1-500 runs those seeds, and HPCPROF_TEST_SEEDS=17 one.
"""
import os
import platform
import re
import shutil

import pytest

from generated.generator import generate
from generated.runner import BLOCKS, Builder, harm_done, observe_alone

USUAL_SEEDS = "1-40"
OLDEST_GLIBC = (2, 34)


def seeds_in(text):
    match = re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", text)
    assert match, f"HPCPROF_TEST_SEEDS is {text!r}, not a seed or a range such as 1-500"
    return range(int(match[1]), int(match[2] or match[1]) + 1)


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    if tuple(map(int, re.findall(r"\d+", platform.libc_ver()[1]))) < OLDEST_GLIBC:
        pytest.skip("needs glibc 2.34, for _Fork, execveat and closefrom")
    return Builder(tmp_path_factory.mktemp("blocks"))


@pytest.mark.parametrize("seed", seeds_in(os.environ.get("HPCPROF_TEST_SEEDS", USUAL_SEEDS)))
def test_generated_program_is_unharmed(builder, tmp_path, seed):
    program = generate(seed)
    executable = builder.build(program, tmp_path)
    alone = observe_alone(program, executable, tmp_path / "alone")
    for name, options in ("profiled", []), ("traced", ["--trace"]):
        harm = harm_done(program, executable, alone, options, tmp_path / name)
        if harm:
            pytest.fail(f"seed {seed}, kept as {executable}.c, alone (-) and {name} (+):\n{harm}",
                        pytrace=False)
    shutil.rmtree(tmp_path)


def test_the_usual_seeds_use_every_block():
    declared = set(re.findall(r"^void (\w+)\(", (BLOCKS / "blocks.h").read_text(), re.MULTILINE))
    assert set().union(*(generate(seed).blocks for seed in seeds_in(USUAL_SEEDS))) == declared
