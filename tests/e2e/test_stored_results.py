"""Files that released versions wrote, and files that nothing should have."""

import json
import struct

import pytest

from toolchain import SOURCE

VERSION_1 = SOURCE / "tests/fixtures/v1"
EXPECTED = json.loads((SOURCE / "tests/fixtures/v1.json").read_text())
# Every view of the merged files, from tests/fixtures/expect.py. Those other than merged.hpcprof are
# record.sh's runs under commit 6421343.
WRITTEN_DOWN = SOURCE / "tests/fixtures/expected"
RUNS = ["merged", "threaded", "events", "ring", "killed"]


@pytest.mark.parametrize("name", sorted(EXPECTED))
def test_version_1_opens_whole(job, name):
    for view, expected in EXPECTED[name].items():
        rows = job.view(*view.split(), path=VERSION_1 / name).rows
        assert [{column: row[column] for column in expected[0]} for row in rows] == [
            pytest.approx(row) for row in expected], view


@pytest.mark.parametrize("run", RUNS)
def test_every_view_gives_the_same_rows(job, run):
    """A later version may add columns."""
    tables = json.loads((WRITTEN_DOWN / f"{run}.json").read_text())
    for view, (columns, *expected) in tables.items():
        rows = job.view(*view.split(), path=VERSION_1 / f"{run}.hpcprof").rows
        assert [{column: row[column] for column in columns} for row in rows] == [
            pytest.approx(dict(zip(columns, values)), rel=1e-9) for values in expected], view


@pytest.mark.parametrize("form, parse", [("folded", str.splitlines), ("perfetto", json.loads)])
@pytest.mark.parametrize("run", ["threaded", "ring"])
def test_exports_are_the_same(job, run, form, parse):
    exported = job.report("export", VERSION_1 / f"{run}.hpcprof", "--format", form).out
    assert parse(exported) == parse((WRITTEN_DOWN / f"{run}.{form}").read_text())


def test_the_stored_runs_have_every_table_of_version_1():
    tags = ("PROC NOTE THRD REGN MODL SITE CALL PEER EVNT CNTS FRAM SMPL POSN SWCH MARK SLIC SSUM "
            "BLKD INST OMPR LOCK CONC TOPO CHNK TRAC SYMB MERG").split()
    stored = b"".join((VERSION_1 / f"{run}.hpcprof").read_bytes() for run in RUNS)
    assert [tag for tag in tags if tag.encode() not in stored] == []


def test_a_version_1_trace_exports(job):
    text = job.report("export", VERSION_1 / "merged.hpcprof", "--format", "perfetto").out
    assert sum(event["name"] == "MPI_Allreduce" for event in json.loads(text)["traceEvents"]) == 40


def block_header(tag, length):
    header = tag + struct.pack("<I", length)
    check = 0xcbf29ce484222325
    for byte in header:
        check = (check ^ byte) * 0x100000001b3
    return header + struct.pack("<I", check % 2**32)


def bomb():
    """A table that claims to unpack to 1 TiB."""
    frame = struct.pack("<IBQ", 0xfd2fb528, 0xe0, 2**40) + bytes([3, 0, 1, 0])
    section = block_header(b"PROC", len(frame)) + frame
    return block_header(b"RCRD", len(section)) + section


@pytest.mark.parametrize("version, records, complaint", [
    (2, b"", "newer format version"),
    (1, bomb(), "past the limit of 256 MiB"),
    (1, block_header(b"RCRD", 2**31), "past the limit of 1 GiB")], ids=["newer", "bomb", "huge"])
def test_refused_by_name(job, version, records, complaint):
    (job.folder / "sent.hpcprof").write_bytes(
        b"HPCPROF\x1a" + struct.pack("<II", version, 1) + records)
    (line,) = job.report("summary", "sent.hpcprof", status=1).err.splitlines()
    assert "sent.hpcprof" in line and complaint in line
