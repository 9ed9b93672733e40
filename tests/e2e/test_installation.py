"""What is installed beside the two programs, and what hpcprof leaves to the program."""

import re
import shutil

import pytest

from toolchain import CONFIG, HPCPROF, HPCREPORT, PREFIX, SOURCE, output_of


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


@pytest.mark.parametrize("command", [HPCPROF, HPCREPORT], ids=["hpcprof", "hpcreport"])
def test_the_man_page_has_every_option_and_command(job, command):
    need("groff")
    page = job.run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=900n",
                   PREFIX / f"share/man/man1/{command.name}.1")
    help_text = output_of(command, "--help")
    assert not page.err
    assert set(re.findall(r"--[a-z-]+", page.out)) - {"--command"} == set(
        re.findall(r"^  (?:-., )*(--[a-z-]+)", help_text, re.M)) - {"--command"}
    assert set(re.findall(r"^  ([a-z]+) ", help_text, re.M)) <= set(re.findall(r"\w+", page.out))


@pytest.mark.parametrize("command, words, expected", [
    (HPCPROF, "--data", "--data-limit"), (HPCPROF, "--collect hot", "hotspots"),
    (HPCPROF, "--collect = cou", "counting"), (HPCREPORT, "imb", "imbalance"),
    (HPCREPORT, "mpi results --by si", "site size")])
def test_completion(job, command, words, expected):
    script = """source "$0"; complete -p "${1##*/}" >&2; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _hpcprof_complete "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    installed = PREFIX / "share/bash-completion/completions" / command.name
    ran = job.run("bash", "-ec", script, installed, command, *words.split())
    assert ran.out.strip() == expected


def test_the_modulefile_finds_a_moved_tree(job):
    need("modulecmd")
    script = f"""eval "$(modulecmd sh load hpcprof)"; command -v {HPCPROF.name}
                 pkg-config --modversion hpcprof-itt"""
    ran = job.run("sh", "-ec", script,
                  env={"MODULEPATH": str(PREFIX / "share/modulefiles"), "PKG_CONFIG_PATH": ""})
    assert ran.out.split() == [str(HPCPROF), output_of(HPCPROF, "--version").split()[1]]


def test_the_cmake_example(job):
    need("cmake")
    job.run("cmake", "-S", SOURCE / "examples", "-B", "solver-build",
            f"-DMPI_C_COMPILER={CONFIG['mpicc']}")
    job.run("cmake", "--build", "solver-build")
    job.profile("solver-build/solver", 7, ranks=2)
    assert job.view("regions").one(region="step")["calls"] == 14


@pytest.mark.parametrize("soname, function", [
    ("libzstd.so.1", "ZSTD_versionNumber"), ("libhwloc.so.15", "hwloc_get_api_version"),
    ("libgcc_s.so.1", "_Unwind_GetIP")])
def test_a_programs_own_library_is_not_displaced(job, build, soname, function):
    """It is needed at second hand, as HDF5 needs zstd, so a preload's copy would come first."""
    if soname == "libzstd.so.1" and CONFIG["private_zstd"] == "no":
        pytest.skip("built without a static zstd")
    common = ("own_library.c", f"-DFUNCTION={function}")
    options = {"compiler": CONFIG["cc"], "itt": ()}
    own = build(*common, "-DOWN", "-shared", "-fPIC", f"-Wl,-soname,{soname}", name=soname,
                **options)
    user = build(*common, "-DUSER", "-shared", "-fPIC", own, f"-Wl,-rpath,{own.parent}",
                 name="user.so", **options)
    program = build(*common, user, "-Wl,--allow-shlib-undefined", **options)
    assert job.profile(program).out == job.run(program).out == "1234\n"
    assert job.summary()["complete"]
