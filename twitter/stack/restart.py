"""`twite restart`: migrate, then replace Twite's own programs while they go on serving."""

import argparse
import os
import signal
import time
from collections.abc import Callable

import msgspec

from twitter.stack import locations
from twitter.stack.console import say
from twitter.stack.errors import StackError
from twitter.stack.folder import DataFolder, read_json, write_json

OUTCOME_FILE = "restart.json"


class Outcome(msgspec.Struct):
    began_at: float
    error: str = ""


def main(argv: list[str]) -> None:
    argparse.ArgumentParser(
        prog="twite restart",
        description="Run the code that is installed now: migrate, then replace the web server, "
        "the relay and the workers without dropping a request. The settings stay as they are.",
    ).parse_args(argv)
    folder = DataFolder(locations.data_dir())
    if not folder.running():
        raise folder.not_running()
    asked_at, launcher = time.time(), folder.launcher_pid()
    os.kill(launcher, signal.SIGUSR1)
    while folder.running() and folder.launcher_pid() == launcher:
        outcome = read_json(folder.path / OUTCOME_FILE, Outcome)
        if outcome and outcome.began_at >= asked_at:
            if outcome.error:
                raise StackError(outcome.error)
            print("Restarted.")
            return
        time.sleep(0.1)
    raise StackError("Twite stopped before it had restarted.")


def carry_out(folder: DataFolder, restart: Callable[[], None]) -> None:
    """The launcher's side. A failure leaves the stack up."""
    outcome = Outcome(began_at=time.time())
    say("Restarting")
    try:
        restart()
    except (StackError, OSError) as error:
        outcome.error = f"{error}\nThe restart stopped there. What it had not replaced still runs."
    say(outcome.error or "Restarted")
    try:
        write_json(folder.path / OUTCOME_FILE, outcome)
    except OSError as error:
        say(f"Cannot tell `twite restart`: {error}")
