"""Which failures get another try: those of timed figures, and no others.

A host that stalls a core spoils a planted delay, and sampling has its chance errors. A test with
such figures is marked `wall_time`, and checks them inside `with timed():`. A miss there is noted
and the test goes on, so that it cannot hide a later failure. The test is run again only if all its
other assertions held. Counts, sizes, bounds and exit statuses stay outside, and get one try.

This is a pytest plugin; e2e/pytest.ini loads it.
"""
import contextlib

import pytest

MARKER = "wall_time"
RERUNS = 2

# The failed assertions of the running test's timed blocks; None unless that test is marked.
misses = None


class TimedFigureMissed(Exception):
    """The one failure that pytest.ini lets pytest-rerunfailures try again."""


@contextlib.contextmanager
def timed():
    """Holds assertions on times, on shares of samples, and on verdicts drawn from them."""
    if misses is None:
        pytest.fail(f"timed() is for a test that is marked {MARKER}")
    try:
        yield
    except AssertionError as miss:
        misses.append(miss)


def pytest_configure(config):
    config.addinivalue_line(
        "markers", f"{MARKER}: has timed() figures, and is run again if only those fail")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker(MARKER):
            item.add_marker(pytest.mark.flaky(reruns=RERUNS))


def pytest_runtest_setup(item):
    global misses
    misses = [] if item.get_closest_marker(MARKER) else None


@pytest.hookimpl(trylast=True)
def pytest_runtest_call():
    """Comes after the test's body, and only if that raised nothing."""
    if misses:
        raise TimedFigureMissed("\n".join(map(str, misses))) from misses[0]
