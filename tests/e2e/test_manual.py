"""The manual's `sh` blocks, page by page, as written."""

import os
import re
import shutil

import pytest

from toolchain import CONFIG, HPCPROF, HPCREPORT, OPEN_MPI, SOURCE

PAGES = [page for page in sorted((SOURCE / "docs").glob("*.md")) if "```sh\n" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands(job, page):
    script = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.S))
    if not OPEN_MPI or "lmp " in script and not shutil.which("lmp"):
        pytest.skip("the manual uses Debian's LAMMPS and mpi4py, which are built for Open MPI")
    (job.folder / "examples").symlink_to(SOURCE / "examples")
    (job.folder / "bin").mkdir()
    for name, path in (("hpcprof", HPCPROF), ("hpcreport", HPCREPORT)):
        (job.folder / "bin" / name).symlink_to(path)
    folders = [job.folder / "bin", os.path.dirname(CONFIG["mpirun"]), os.environ["PATH"]]
    job.run("bash", "-ec", script, env={"PATH": ":".join(map(str, folders))})
    assert all(row["complete"] for row in job.view("list").rows)


def test_every_column_is_documented(job):
    job.profile("true")
    documented = set(re.findall(r"`(\w+)`", (SOURCE / "docs/views.md").read_text()))
    views = re.findall(r"^  (\w+) ", job.report("--help").out.split("Views:")[1], re.M)
    assert len(views) > 15
    for view in views:
        columns = job.report(view, job.results, "--format", "csv").out.splitlines()[0].split(",")
        assert {view, *columns} <= documented
