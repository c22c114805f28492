"""The launcher's own messages. Those of its programs go to their logs."""

import sys
from contextlib import suppress


def say(message: str) -> None:
    # A closed terminal or pipe must not take the stack down, or cut its shutdown short.
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)
