"""A pytest plugin that spreads the test files over worker processes, each on servers of its own."""

import fcntl
import os
import shlex
import sys
from pathlib import Path

import pytest

# These take longest. They start first, so that no worker is left with one at the end.
SLOW = ("tests/api/", "tests/model/", "tests/stack/", "tests/upgrade/")
LOCK = pytest.StashKey[int]()


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    if config.option.numprocesses is None and wants_workers(config) and not is_worker(config):
        config.option.numprocesses = "logical"
    if config.option.numprocesses and config.option.dist == "no":
        # A file's tests share its fixtures, and some of those are whole stacks.
        config.option.dist, config.option.loadscopereorder = "loadfile", False
    return (yield)


def wants_workers(config):
    """Only the whole suite does. For a part of it, ask with `-n auto`."""
    option = config.option
    whole = [Path(arg).resolve() for arg in config.args] == [config.rootpath / "tests"]
    narrowed = option.keyword or option.lf or option.stepwise or option.markexpr != "not scale"
    needs_terminal = option.usepdb or option.trace or option.capture == "no"
    return whole and not (narrowed or needs_terminal)


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    return (yield) + 1  # Tests spend part of their time waiting for servers.


def is_worker(config):
    return hasattr(config, "workerinput")


def pytest_xdist_setupnodes(specs):
    for spec in specs:
        spec.python = shlex.join([sys.executable, "-m", "tests.stack.throwaway"])


def pytest_collection_modifyitems(config, items):
    if is_worker(config):
        items.sort(key=lambda item: (runs_alone(item), not item.nodeid.startswith(SLOW)))


def runs_alone(item):
    return item.get_closest_marker("alone") is not None


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session):
    """Each worker shares a lock until its tests are done. A test marked `alone` takes all of it."""
    if not is_worker(session.config):
        return (yield)
    lock = session.stash[LOCK] = os.open(Path(session.config.option.basetemp).parent, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_SH)
    try:
        return (yield)
    finally:
        os.close(lock)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    if runs_alone(item) and is_worker(item.config):
        fcntl.flock(item.session.stash[LOCK], fcntl.LOCK_EX)


@pytest.hookimpl(wrapper=True)
def pytest_report_to_serializable():
    return escape_surrogates((yield))


def escape_surrogates(value):
    """Tests of bad input log them, and a worker that cannot encode its report ends the run."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {key: escape_surrogates(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(escape_surrogates, value))
    return value
