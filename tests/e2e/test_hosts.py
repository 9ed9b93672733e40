"""Ranks on two hosts that share neither a name nor a clock, and sometimes no folder."""

import json
import shutil
import subprocess

import pytest

from conftest import PROGRAMS
from toolchain import CONFIG, HPCPROF, OPEN_MPI
from wall_time import timed

TWO_HOSTS = PROGRAMS / "two_hosts.sh"
PRIVATE = ["unshare", "--net", "--mount"]
FABRIC = {"OMPI_MCA_plm_rsh_agent": str(TWO_HOSTS), "OMPI_MCA_plm_rsh_no_tree_spawn": "1",
          "PRTE_MCA_plm_ssh_agent": str(TWO_HOSTS), "OMPI_MCA_oob_tcp_if_include": "fabric",
          "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "fabric",
          "HYDRA_LAUNCHER": "ssh", "HYDRA_LAUNCHER_EXEC": str(TWO_HOSTS), "HYDRA_IFACE": "fabric",
          "UCX_TLS": "self,tcp", "UCX_NET_DEVICES": "fabric"}


@pytest.fixture
def on_two_hosts(job, build):
    if not shutil.which("ip") or subprocess.run(
            [*PRIVATE, "--time", "ip", "link", "add", "type", "veth"], capture_output=True,
            check=False).returncode:
        pytest.skip("needs iproute2 and the right to make namespaces")
    wrong_date = build("wrong_date.c", "-shared", "-fPIC", compiler=CONFIG["cc"], itt=())
    return lambda *options: job.run(
        *PRIVATE, TWO_HOSTS, CONFIG["mpirun"], "--host" if OPEN_MPI else "-hosts", "node1,node2",
        "--bind-to", "none", "-n", 2, "env", f"LD_PRELOAD={wrong_date}", HPCPROF, *options,
        build("traced.c"), "compute", env=FABRIC)


def assert_one_whole_run(job, path):
    assert job.summary(path=path)["complete"]
    assert job.view("ranks", path=path).column("rank", "host") == {0: "node1", 1: "node2"}
    assert job.view("mpi", path=path).one(function="MPI_Allreduce")["calls"] == 40
    assert job.view("waits", path=path).rows[0]["late_rank"] == 1
    assert all(row["cores"] for row in job.view("placement", path=path).rows)


@pytest.mark.wall_time
def test_a_shared_folder_and_one_time_axis(job, on_two_hosts):
    assert len(on_two_hosts("--trace").messages) == 1
    assert_one_whole_run(job, job.only_run())
    events = json.loads(job.report("export", job.results, "--format", "perfetto").out)
    ends = [event["ts"] + event["dur"] for event in events["traceEvents"]
            if event["name"] == "MPI_Barrier"]
    assert len(ends) == 2
    with timed():
        assert abs(ends[0] - ends[1]) < 100000


def test_node_local_folders_are_merged_by_naming_them(job, on_two_hosts):
    on_two_hosts("-r", "local")
    alone = job.summary(path="node1")
    assert (alone["ranks"], alone["ranks_expected"], alone["complete"]) == (1, 2, False)
    job.report("merge", "node1", "node2", "-o", "both.hpcprof")
    assert_one_whole_run(job, "both.hpcprof")
