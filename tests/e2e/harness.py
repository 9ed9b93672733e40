"""Runs hpcprof and hpcreport as a user would.

Failures here, such as a wrong exit status or a missing row, go through insist() and not assert,
so that they are final even inside a timed() block.
"""
import json
import os
import signal
import subprocess
import time

import pytest

from toolchain import CONFIG, HPCPROF, HPCREPORT

TIMEOUT_S = 180


def insist(condition, complaint):
    if not condition:
        pytest.fail(complaint)


def close_to(truth, share=0.05, slack_s=0.002):
    return pytest.approx(truth, rel=share, abs=slack_s)


def line_of(source, marker):
    """The file:line of the one line that holds the marker."""
    (number,) = [i + 1 for i, line in enumerate(source.read_text().splitlines()) if marker in line]
    return f"{source.name}:{number}"


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        insist(time.monotonic() < deadline, f"waited {TIMEOUT_S} s in vain")
        time.sleep(0.02)


class Table:
    def __init__(self, text):
        document = json.loads(text)
        insist(set(document) == {"rows", "notes"}, f"not a table: {list(document)}")
        self.rows, self.notes = document["rows"], document["notes"]

    def where(self, **wanted):
        return [row for row in self.rows if all(row[key] == wanted[key] for key in wanted)]

    def one(self, **wanted):
        found = self.where(**wanted)
        insist(len(found) == 1, f"{wanted} matches {len(found)} of {self.rows}")
        return found[0]

    def column(self, key, value):
        return {row[key]: row[value] for row in self.rows}

    def says(self, text):
        return any(text in note for note in self.notes)


class Outcome:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err

    @property
    def messages(self):
        return [line for line in self.err.splitlines() if line.startswith("hpcprof:")]

    def truth(self, name, rank=0):
        """What the program measured for itself, printed by truth() of plant.h."""
        values = [float(words[3]) for words in map(str.split, self.out.splitlines())
                  if words[:3] == ["truth", str(rank), name]]
        insist(values, f"no truth named {name} in {self.out}")
        return sum(values)


class Job:
    """A working folder of its own, with results/ inside."""

    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results"

    def start(self, *command, env=None, **options):
        return subprocess.Popen([word if isinstance(word, bytes) else str(word)
                                 for word in command],
                                cwd=self.folder, env={**os.environ, **(env or {})}, text=True,
                                errors="surrogateescape", stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE, stdin=subprocess.PIPE,
                                start_new_session=True, **options)

    @staticmethod
    def finish(process, status=0, stdin=""):
        try:
            out, err = process.communicate(stdin, timeout=TIMEOUT_S)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)
            raise
        insist(status is None or process.returncode == status,
               f"status {process.returncode}, not {status}: {process.args}\n{out}\n{err}")
        return Outcome(process.returncode, out, err)

    def run(self, *command, status=0, stdin="", **options):
        return self.finish(self.start(*command, **options), status, stdin)

    @staticmethod
    def launcher(ranks):
        return [CONFIG["mpirun"], "-n", ranks] if ranks else []

    def profile(self, *command, ranks=None, **options):
        return self.run(*self.launcher(ranks), HPCPROF, *command, **options)

    def report(self, *words, **options):
        return self.run(HPCREPORT, *words, **options)

    def view(self, name, *options, path=None):
        return Table(self.report(name, path or self.results, "--format", "json", *options).out)

    def summary(self, *options, **where):
        return self.view("summary", *options, **where).one()

    def runs(self):
        return sorted(path.parent for path in self.results.glob("*/run.id"))

    def only_run(self):
        (run,) = self.runs()
        return run
