"""Whom each rank of a hung job was waiting for."""
import pytest

from toolchain import CLONE_RANKS, OPEN_MPI


@pytest.fixture
def hang(job, build):
    def run(how, *scenarios, ranks=None):
        job.profile(build("hangs.c"), how, *scenarios, ranks=ranks or len(scenarios), status=None)
        return job.view("ranks")

    return run


def messages(table):
    return [(row["in_call"], row["direction"], row["peer"], row["tag"]) for row in table.rows]


def test_blocking_calls(job, hang):
    ranks = hang("split", "receive", "exchange", "probe", "receive", "synchronous", "poll_probe")
    assert messages(ranks) == [
        ("MPI_Recv", "receive", 1, 7), ("MPI_Sendrecv", "receive", 2, 7),
        ("MPI_Mprobe", "receive", 3, 7), ("MPI_Recv", "receive", 4, 7),
        ("MPI_Ssend", "send", 5, 7), ("MPI_Iprobe", "receive", 0, 7)]
    assert ranks.says("Rank 0: last seen in MPI_Recv from rank 1, tag 7, at hangs.c:")
    assert ranks.says("Rank 4: last seen in MPI_Ssend to rank 5, tag 7, at ")
    assert job.view("status").one(ranks="3")["peer"] == 4


@pytest.mark.parametrize("how", ["world", "split, multiple"])
def test_requests_and_wildcards(hang, how):
    ranks = hang(how, "any", "persistent", "poll")
    assert messages(ranks) == [("MPI_Recv", "receive", "any", "any"), ("MPI_Wait", "send", 2, 7),
                               ("MPI_Test", "receive", 0, 7)]
    assert ranks.says("in MPI_Recv from any rank, any tag, at")


def test_a_request_that_is_complete_is_not_named(hang):
    ranks = hang("world", "second_of_two", ranks=3)
    assert ranks.says("does not show which requests") != OPEN_MPI
    assert messages(ranks)[0] == ("MPI_Waitall", "receive", *((1, 7) if OPEN_MPI else (2, 1)))


def test_other_places_have_no_peer(hang):
    assert messages(hang("world", "barrier", ranks=2)) == [("MPI_Barrier", None, None, None),
                                                           (None, None, None, None)]


def test_a_wide_ring_is_told_in_two_lines(job, hang):
    hang("world", "receive", ranks=2)
    job.run(CLONE_RANKS, job.results, 1000, "clones")
    assert job.view("status", path="clones").column("ranks", "peer") == {"0-998": "rank+1",
                                                                         "999": 0}
    ranks = job.view("ranks", path="clones")
    assert ranks.one(rank=500)["peer"] == 501
    assert sum("last seen" in note for note in ranks.notes) == 2
    assert ranks.says("Ranks 0-998: last seen in MPI_Recv from the rank 1 above, tag 7, at")
