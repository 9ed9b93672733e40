"""Exact calls, bytes and peers. Each figure is worked out from programs/bytes.c."""
import pytest

RANKS = range(4)
INT = 4


@pytest.fixture
def transfer(job, build):
    def run(scenario, *more, ranks=4):
        if "not MPI 4" in job.profile(build("bytes.c"), scenario, *more, ranks=ranks).out:
            pytest.skip("this MPI has no such calls")
        return job.view("mpi", "--per-rank")

    return run


def check(table, expected, ranks=RANKS):
    """`expected` maps a function to (calls, ints sent, ints received), or to f(rank) for that."""
    for rank in ranks:
        for name, figures in expected.items():
            calls, sent, received = figures(rank) if callable(figures) else figures
            row = table.one(rank=rank, function=f"MPI_{name}")
            assert (rank, name, row["calls"], row["bytes_sent"], row["bytes_received"]) == (
                rank, name, calls, sent * INT, received * INT)


def matrix(job):
    return {(row["from"], row["to"]): (row["messages"], row["bytes"] // INT)
            for row in job.view("matrix").rows}


def ring(step, figures):
    return {(rank, (rank + step) % 4): figures for rank in RANKS}


THREAD_LEVELS = pytest.mark.parametrize("level", [[], ["multiple"]], ids=["single", "multiple"])


@THREAD_LEVELS
def test_point_to_point(job, transfer, level):
    check(transfer("point_to_point", *level), {
        "Bsend": (3, 25, 0), "Recv": (2, 0, 10), "Irecv": (3, 0, 3), "Ssend": (1, 3, 0),
        "Sendrecv": (1, 5, 5), "Sendrecv_replace": (1, 6, 6), "Mrecv": (1, 0, 7),
        "Imrecv": (1, 0, 8), "Send": (1, 0, 0), "Wait": (4, 0, 0), "Mprobe": (1, 0, 0)})
    assert matrix(job) == ring(1, (6, 39))
    by_size = job.view("mpi", "--by", "size")
    assert {row["size_max_bytes"]: row["calls"] for row in by_size.where(function="MPI_Irecv")} == {
        0: 8, 16: 4}
    assert by_size.one(function="MPI_Wait")["size_max_bytes"] is None


@THREAD_LEVELS
def test_every_way_to_complete_a_receive(transfer, level):
    table = transfer("completions", *level)
    check(table, {"Irecv": (16, 0, 8 * 31)})
    assert not table.says("freed")


@THREAD_LEVELS
def test_persistent_requests_belong_to_their_start(job, transfer, level):
    check(transfer("persistent", *level), {"Startall": (3, 33, 33), "Start": (2, 11, 11)})
    assert matrix(job) == ring(1, (4, 44))


def test_handles_that_are_freed_and_reused(job, transfer):
    check(transfer("reused_handles"), {"Sendrecv": (3, 6, 6)})
    assert matrix(job) == {**ring(1, (2, 4)), **ring(-1, (1, 2))}


def test_collectives(job, transfer):
    def at_root(root_figures, other_figures):
        return lambda rank: (1, *(root_figures if rank == 1 else other_figures(rank)))

    check(transfer("collectives"), {
        "Bcast": at_root((2, 0), lambda rank: (0, 2)),
        "Reduce": at_root((3, 3), lambda rank: (3, 0)),
        "Allreduce": (1, 4, 4),
        "Scan": (1, 5, 5),
        "Exscan": lambda rank: (1, 6, 6 if rank else 0),
        "Reduce_scatter": lambda rank: (1, 10, rank + 1),
        "Reduce_scatter_block": (1, 8, 2),
        "Gather": at_root((2, 8), lambda rank: (2, 0)),
        "Gatherv": at_root((2, 10), lambda rank: (rank + 1, 0)),
        "Scatter": at_root((12, 3), lambda rank: (0, 3)),
        "Scatterv": at_root((10, 2), lambda rank: (0, rank + 1)),
        "Allgather": (1, 2, 8),
        "Allgatherv": lambda rank: (1, rank + 1, 10),
        "Alltoall": (1, 12, 12),
        "Alltoallv": lambda rank: (1, 10, 4 * (rank + 1)),
        "Alltoallw": lambda rank: (1, 15 / INT, 2 ** rank),
        "Iallgatherv": lambda rank: (1, rank + 1, 10),
        "Ibcast": lambda rank: (1, 0, 9) if rank else (1, 9, 0)})
    assert matrix(job) == {}


def test_neighbourhood_collectives(transfer):
    present = [1, 2, 2, 1]
    check(transfer("neighbours"), {
        "Neighbor_allgather": lambda rank: (1, 2, 2 * present[rank]),
        "Neighbor_alltoall": lambda rank: (1, 3 * present[rank], 3 * present[rank]),
        "Ineighbor_alltoallv": lambda rank: (1, [5, 6, 6, 1][rank], [1, 6, 6, 5][rank]),
        "Neighbor_allgatherv": lambda rank: (1, 0, 7) if rank else (1, 7, 0)})


def test_intercommunicators(job, transfer):
    check(transfer("intercommunicator"), {
        "Bcast": lambda rank: (1, 2 if rank == 2 else 0, 0 if rank else 2),
        "Gather": lambda rank: (1, 3, 0) if rank else (1, 0, 9),
        "Allgather": lambda rank: (1, 1, 1 if rank else 3)})
    assert matrix(job) == {(0, 3): (1, 5)}


def test_one_sided(job, transfer):
    check(transfer("one_sided"), {
        "Put": (2, 10, 0), "Get": (1, 0, 20), "Accumulate": (1, 3, 0), "Get_accumulate": (1, 0, 4),
        "Fetch_and_op": (1, 1, 1), "Compare_and_swap": (1, 2, 1)})
    assert matrix(job) == {**ring(-1, (4, 16)), **ring(1, (4, 26))}


def test_files(transfer):
    table = transfer("files")
    check(table, {"File_write_at_all": (1, 100, 0), "File_iwrite_at": (1, 10, 0),
                  "File_read_at": (1, 0, 10), "File_iread_at": (1, 0, 25), "Barrier": (1, 0, 0)})
    assert not table.where(function="MPI_Allreduce")


def test_requests_completed_on_another_thread(job, transfer):
    ints = 4 * (20 * 5050 + 2 * 2000)
    check(transfer("threads", "multiple", ranks=1),
          {"Irecv": (16000, 0, ints), "Send": (16000, ints, 0), "Wait": (16000, 0, 0)}, ranks=[0])
    by_size = job.view("mpi", "--by", "size")
    sent, received = ({row["size_max_bytes"]: row["calls"] for row in by_size.where(function=name)}
                      for name in ("MPI_Send", "MPI_Irecv"))
    assert sent == received
    assert len(job.view("mpi", "--per-thread").where(function="MPI_Send")) == 4
    thread = job.view("regions").one(region="thread")
    assert thread["threads"] == 4 and job.summary()["mpi_mean_s"] < thread["mpi_s"]


def test_large_count_persistent_and_partitioned_calls(transfer):
    check(transfer("mpi_4"), {
        "Sendrecv_c": (1, 5, 5), "Allgatherv_c": lambda rank: (1, rank + 1, 10),
        "Isendrecv": (1, 6, 6), "Start": (1, 7, 7), "Startall": (1, 40, 40)})


def test_sessions(job, transfer):
    check(transfer("sessions"), {"Sendrecv_replace": (1, 5, 5)})
    assert matrix(job) == ring(1, (1, 5)) and job.summary()["complete"]
