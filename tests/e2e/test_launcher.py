"""hpcprof's command line, and where runs go."""
import os
import resource
import shutil

import pytest

from toolchain import BUILD, CONFIG, HPCPROF, PREFIX

SOLVER = BUILD / "examples/solver"


@pytest.mark.parametrize("options, named", [
    (["--start-pased"], "--start-paused"),
    (["--collect", "everything"], "hpc-performance"),
    (["--pcontrol"], "all|main|off"),
    (["--start-paused=yes"], "takes no value"),
    (["--name", "a/b"], "--name"),
    (["--result-dir="], "needs a value"),
])
def test_wrong_options_are_refused_before_the_start(job, options, named):
    ran = job.profile(*options, "--", "touch", "started", status=2)
    assert len(ran.messages) == 1 and named in ran.messages[0]
    assert list(job.folder.iterdir()) == []


@pytest.mark.parametrize("options", [["-r", "out put"], ["-o", "out put"], ["-result-dir=out put"],
                                     ["--Result-Dir", "out put/", "--"]])
def test_spellings_of_an_option(job, options):
    job.profile(*options, "true")
    assert job.summary(path="out put")["options"].startswith(options[0])


def test_hpcprof_before_mpirun_shows_the_right_order(job):
    ran = job.profile("--start-paused", "mpirun", "-n", "4", "--bind-to", "core", "./solver", "big",
                      status=2)
    assert ran.err.endswith("mpirun -n 4 --bind-to core hpcprof --start-paused ./solver big\n")


def test_a_missing_program_gets_one_message(job):
    ran = job.profile("./no-such-solver", ranks=4, status=127)
    assert ran.messages == ["hpcprof: cannot run './no-such-solver': program not found"]
    assert not job.results.exists()


def test_a_script_with_windows_line_ends_is_named(job):
    (job.folder / "job.sh").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    (job.folder / "job.sh").chmod(0o755)
    assert "Windows line ends" in job.profile("./job.sh", status=127).err


def test_an_unwritable_folder_gets_one_message_and_the_program_runs(job):
    ran = job.profile("-r", "/proc/none", SOLVER, 2, ranks=4)
    assert "residual" in ran.out
    assert len(ran.messages) == 1 and "/proc/none" in ran.messages[0]


def test_a_failed_write_gets_one_message(job):
    ran = job.profile("true",
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
    assert [line for line in ran.messages if "cannot write" in line] == ran.messages[1:] != []


def test_runs_in_turn_and_at_once_stay_apart(job):
    (job.results / "mine").mkdir(parents=True)
    own = [job.results / "notes.txt", job.results / "mine/rank-0.txt"]
    for path in own:
        path.write_text("keep")
    job.profile("--name", "mine", SOLVER, 1, ranks=2)
    together = [job.start(*job.launcher(ranks), HPCPROF, *name, SOLVER, ranks,
                          env={"TMPDIR": str(temporary)})
                for ranks, name in ((3, []), (4, []), (5, ["--name", "mine"]))
                for temporary in [job.folder / f"tmp{ranks}"] if not temporary.mkdir()]
    for process in together:
        job.finish(process)
    listed = job.view("list")
    assert sorted(row["ranks"] for row in listed.rows) == [2, 3, 4, 5]
    assert all(row["complete"] for row in listed.rows)
    assert listed.one(ranks=2)["run"] == "mine-2" and listed.one(ranks=5)["run"] == "mine-3"
    for row in listed.rows[1:]:
        steps = job.view("regions", path=row["path"]).one(region="step")["calls"]
        assert steps == row["ranks"] ** 2
    assert [path.read_text() for path in own] == ["keep", "keep"]
    assert os.listdir(job.results / "mine") == ["rank-0.txt"]


def test_two_programs_in_one_launch_are_two_runs(job):
    job.run(*job.launcher(2), "sh", "-c", f"{HPCPROF} true; {HPCPROF} sleep 0")
    assert [(row["ranks"], row["command"]) for row in job.view("list").rows] == [
        (2, "true"), (2, "sleep 0")]


def test_slurm_names_the_run(job):
    def step(rank, **more):
        job.profile("true", env={"SLURM_JOB_ID": "81", "SLURM_STEP_ID": "2", "SLURM_PROCID": rank,
                                 "SLURM_STEP_NUM_TASKS": "2", **more})

    for more in ({}, {"SLURM_RESTART_COUNT": "1"},
                 {"SLURM_ARRAY_JOB_ID": "80", "SLURM_ARRAY_TASK_ID": "1"}):
        step("1", **more)
        step("0", **more)
    assert [(row["run"], row["ranks"]) for row in job.view("list").rows] == [
        ("job-81.2", 2), ("job-81.2-2", 2), ("job-80_1.2", 2)]
    assert job.summary()["job_id"] == "80_1"


def test_64_ranks_merge(job):
    ran = job.profile(SOLVER, 5, ranks=64)
    assert len(ran.messages) == 1
    assert "64 ranks" in job.report("merge", "results/").out
    merged = job.only_run() / "merged.hpcprof"
    assert job.view("regions", path=merged).one(region="step/halo")["calls"] == 64 * 5
    assert job.summary(path=merged)["complete"]


def test_a_static_program_runs_and_is_told(job, build):
    ran = job.profile(build("optional_mpi.c", "-static", compiler=CONFIG["cc"], itt=()))
    assert ran.out == "serial\n"
    assert len(ran.messages) == 1 and "statically linked" in ran.messages[0]


def test_the_installed_tree_can_move(job):
    moved = shutil.copytree(PREFIX, job.folder / "some where")
    job.run(moved / "bin" / HPCPROF.name, BUILD / "examples/tasks")
    assert job.view("regions").one(region="task")["calls"] == 4
