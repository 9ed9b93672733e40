"""Addresses that are used again, and names that never are."""
import pytest

STEPS = 20000


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_libraries_at_the_same_address_keep_their_own_sites(job, build, build_id):
    first, second = (build("reloading.c", f"-DNAME={name}", "-shared", "-fPIC",
                           f"-Wl,--build-id={build_id}", name=f"lib{name}.so", itt=())
                     for name in ("aaa", "bbb"))
    ran = job.profile(build("reloading.c"), first, second, first, ranks=1)
    if len(set(ran.out.split())) > 1:
        pytest.skip("the loader chose different addresses")
    sites = job.view("mpi", "--by", "site", "--per-thread").where(function="MPI_Barrier")
    assert sorted((row["caller"], row["calls"]) for row in sites) == [("aaa", 4)] * 2 + [
        ("bbb", 2)] * 2


def test_regions_that_recur_outlast_the_names_of_steps(job, build):
    job.profile(build("steps.c"), "named", ranks=1)
    regions = job.view("regions")
    assert len(regions.rows) < 16400
    assert sum(row["calls"] for row in regions.where(name="halo")) == STEPS
    assert regions.one(name="output")["region"] == "(other)/output"
    assert regions.one(name="output")["calls"] == 100 and regions.one(region="after")["calls"] == 1
    assert sum(row["calls"] for row in regions.rows) == 1 + 2 * STEPS + 200 + 1
    assert len(regions.notes) <= 3
    inside = job.view("mpi", "--region", "halo", "--by", "site")
    assert inside.one(function="MPI_Barrier", caller="named")["calls"] == STEPS


def test_numbered_steps_and_their_mistakes(job, build):
    job.profile(build("steps.c"), "numbered", ranks=1)
    calls = job.view("mpi", "--region", 5)
    assert calls.one(function="MPI_Barrier")["calls"] == STEPS
    assert sum("MPI_Pcontrol" in note for note in calls.notes) == 2
