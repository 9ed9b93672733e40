"""A trace that lacks a part says so, and one that a kill or a ring buffer has cut does not."""

import json
import os
import shutil
import signal
import struct

import pytest

from harness import Job, Table, wait_until
from test_live import Running
from toolchain import HPCREPORT, SOURCE

HEADER_BYTES = 16
RING = ("--trace", "--ring-buffer", 0.1, "--checkpoint-interval", 0.02)


def records_of(path):
    """The file's header, and then each record."""
    content = path.read_bytes()
    parts, at = [content[:HEADER_BYTES]], HEADER_BYTES
    while at + 8 <= len(content):
        size = 12 + struct.unpack_from("<I", content, at + 4)[0]
        parts.append(content[at:at + size])
        at += size
    return parts


def is_piece(record):
    return record[12:16] == b"CHNK"


def trace_files(job, rank=0):
    return sorted(job.results.glob(f"*/rank-{rank}.*.trace"),
                  key=lambda path: int(path.suffixes[0][1:]))


def newest_number(job):
    return max([int(path.suffixes[0][1:]) for path in trace_files(job)], default=0)


def export(job, path="results"):
    return job.report("export", path, "--format", "perfetto")


def page_notes(job):
    job.report("html", "results", "-o", "page.html")
    text = (job.folder / "page.html").read_text()
    return json.loads(text.split('type="application/json">')[1].split("</script>")[0])["notes"]


def assert_named_as_damaged(job, name):
    def says_so(notes):
        return any(name in note and "damaged" in note for note in notes)

    files = set(job.only_run().glob("rank-*"))
    assert says_so(export(job).err.splitlines()) and says_so(page_notes(job))
    for _ in range(2):
        merge = job.report("merge", "results", "--format", "json", "--remove-rank-files", status=1)
        assert says_so(Table(merge.out).notes) and not Table(merge.out).one()["complete"]
        assert "were kept" in merge.err and set(job.only_run().glob("rank-*")) == files
    shutil.copy(job.only_run() / "merged.hpcprof", job.folder / "sent.hpcprof")
    assert says_so(export(job, "sent.hpcprof").err.splitlines())


def assert_sound(job):
    assert "damaged" not in export(job).err + "".join(page_notes(job))
    merge = job.report("merge", "results", "--format", "json", "--remove-rank-files")
    assert not Table(merge.out).says(".trace") and not list(job.only_run().glob("rank-*.hpcprof"))
    assert "damaged" not in export(job).err + export(job, job.only_run() / "merged.hpcprof").err


@pytest.fixture(scope="module")
def originals(build, tmp_path_factory):
    live = build("live.c")
    jobs = {name: Job(tmp_path_factory.mktemp(name)) for name in ("plain", "ring", "killed")}
    jobs["plain"].profile("--trace", live, "chatter", 40000, ranks=1)
    with Running(jobs["ring"], *RING, live, "steady", ranks=1) as running:
        wait_until(lambda: newest_number(jobs["ring"]) > 20)
        running.finish()
    with Running(jobs["killed"], "--trace", "--checkpoint-interval", 0.02, live, "steady",
                 ranks=1) as running:
        wait_until(lambda: any(len(records_of(path)) > 6 for path in trace_files(jobs["killed"])))
        running.kill(signal.SIGKILL, running.pids)
    return jobs


@pytest.fixture
def copy(job, originals):
    def of(name):
        shutil.copytree(originals[name].results, job.results, symlinks=True)
        return trace_files(job)

    return of


def flip_last_bit(parts):
    return parts[:-1] + [parts[-1][:-1] + bytes([parts[-1][-1] ^ 1])]


@pytest.mark.parametrize("spoil", [
    lambda parts: parts[:-1], lambda parts: parts[:-1] + [parts[-1][:-1]], lambda parts: parts[:1],
    lambda parts: [parts[0][:5]], lambda parts: [], lambda parts: parts[:2] + parts[3:],
    lambda parts: parts[:1] + parts[2:], flip_last_bit, None
], ids="boundary torn header half-header empty middle first bit deleted".split())
def test_a_finished_trace_that_lacks_a_part(job, copy, spoil):
    (trace,) = copy("plain")
    if spoil:
        trace.write_bytes(b"".join(spoil(records_of(trace))))
    else:
        trace.unlink()
    assert_named_as_damaged(job, trace.name)


@pytest.mark.parametrize("which", [0, 3, -1])
def test_a_deleted_file_of_a_ring(job, copy, which):
    trace = copy("ring")[which]
    trace.unlink()
    assert_named_as_damaged(job, trace.name)


@pytest.mark.parametrize("name", ["plain", "ring", "killed"])
def test_a_whole_trace_is_not_damaged(job, copy, name):
    copy(name)
    before = export(job).out
    assert_sound(job)
    assert export(job).out == before and not trace_files(job)


def test_a_team_finds_the_damage_too(job, copy):
    copy("ring")[2].unlink()
    merge = job.run(*job.launcher(2), HPCREPORT, "merge", "results", "--format", "json")
    assert Table(merge.out).says("is missing, so the trace of rank 0 is damaged")


def test_a_kill_may_tear_the_last_piece_but_no_earlier_one(job, copy):
    (trace,) = copy("killed")
    parts = records_of(trace)
    trace.write_bytes(b"".join(parts[:2]))
    assert "damaged" in export(job).err
    trace.write_bytes(b"".join(parts) + parts[1][:-3])
    trace.with_name("rank-0.1.trace").touch()
    assert_sound(job)


def test_the_data_limit_is_no_damage(job, build):
    job.profile("--trace", "--data-limit", "50kB", build("live.c"), "chatter", 100000, ranks=1)
    assert "stopped at the data limit" in export(job).err
    assert_sound(job)


def test_a_merged_copy_makes_up_for_a_trace_that_is_spoilt_later(job, copy):
    (trace,) = copy("plain")
    before = export(job).out
    job.report("merge", "results")
    trace.write_bytes(b"".join(flip_last_bit(records_of(trace))))
    assert_sound(job)
    assert export(job).out == before


def test_a_damaged_trace_does_not_replace_a_whole_one(job, copy):
    (trace,) = copy("plain")
    job.report("merge", "results", "-o", "whole.hpcprof")
    trace.unlink()
    assert "more of the trace" in job.report("merge", "results", "-o", "whole.hpcprof",
                                             status=2).err
    assert job.summary(path="whole.hpcprof")["complete"]


@pytest.mark.parametrize("name", ["plain", "killed", "released"])
def test_a_piece_missing_from_a_merged_file(job, copy, name):
    merged = job.folder / "sent.hpcprof"
    if name == "released":
        shutil.copyfile(SOURCE / "tests/fixtures/v1/merged.hpcprof", merged)
    else:
        copy(name)
        job.report("merge", "results", "-o", merged)
    assert "damaged" not in export(job, merged).err
    parts = records_of(merged)
    parts.remove([part for part in parts if is_piece(part)][-1])
    merged.write_bytes(b"".join(parts))
    assert "sent.hpcprof is damaged: it lacks 1 of its" in export(job, merged).err
    job.report("merge", merged, "--remove-rank-files", status=1)
    assert "damaged" in export(job, merged).err


def test_a_released_trace(job):
    """Its records do not say what they wrote, but a process that exited has torn no piece."""
    header, *records = records_of(SOURCE / "tests/fixtures/v1/merged.hpcprof")
    run = job.results / "old"
    run.mkdir(parents=True)
    for rank, record in enumerate(part for part in records if part[12:16] == b"PROC"):
        (run / f"rank-{rank}.hpcprof").write_bytes(header[:12] + struct.pack("<I", 1) + record)
    assert "rank-0.0.trace is missing" in export(job).err
    whole = header[:12] + struct.pack("<I", 3) + b"".join(filter(is_piece, records))
    (run / "rank-0.0.trace").write_bytes(whole)
    assert "damaged" not in export(job).err
    (run / "rank-0.0.trace").write_bytes(whole[:-1])
    assert "rank-0.0.trace is truncated" in export(job).err


def test_a_trace_follows_a_process_that_turns_out_to_be_the_rank(job, build):
    job.profile("--trace", "--checkpoint-interval", 0.02, "sh", "-c",
                f"{build('early_marker.c')}; true", ranks=1)
    assert [path.name for path in job.only_run().glob("*.trace")] == ["rank-0.0.trace"]
    events = json.loads(export(job).out)["traceEvents"]
    assert {"before", "MPI_Barrier"} <= {event["name"] for event in events}
    assert_sound(job)


def test_merging_a_running_ring_again_and_again_keeps_only_its_window(job, build):
    with Running(job, *RING, build("live.c"), "steady", ranks=1) as running:
        wait_until(lambda: newest_number(job) > 12)
        merged = job.only_run() / "merged.hpcprof"
        for _ in range(40):
            merge = job.report("merge", "results", "--format", "json")
            assert not Table(merge.out).says(".trace")
            shutil.copy(merged, job.folder / "sent.hpcprof")
            assert not job.view("summary", path="sent.hpcprof").says("damaged")
        seen = newest_number(job)
        wait_until(lambda: newest_number(job) > seen + 2)
        os.kill(running.pids[0], signal.SIGKILL)
        job.finish(running.process, status=None)
    job.report("merge", "results")
    again = merged.rename(job.folder / "again.hpcprof")
    job.report("merge", "results")
    pieces = [sorted(filter(is_piece, records_of(path))) for path in (again, merged)]
    assert pieces[0] == pieces[1] != []
    assert export(job, again).out == export(job, merged).out
    assert job.view("regions", path=again).rows == job.view("regions", path=merged).rows
    assert_sound(job)
