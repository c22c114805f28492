"""What `bin/drill` runs."""

import argparse
import signal
import sys

from tests.drill import verdict
from tests.drill.client import DrillError
from tests.drill.drill import FULL, SHORT, Drill
from tests.drill.faults import FAULTS
from tests.stack.harness import Stack


def main():
    by_name = {fault.name: fault for fault in FAULTS}
    parser = argparse.ArgumentParser(
        prog="bin/drill",
        description="Break a stack of its own under load, and check Twite's promises.",
    )
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=f"of {', '.join(by_name)}")
    parser.add_argument("--short", action="store_true", help="shorter outages, as in CI")
    parser.add_argument("--keep", metavar="FOLDER", help="a new folder to leave data and logs in")
    args = parser.parse_args()
    if unknown := [name for name in args.faults if name not in by_name]:
        parser.error(f"no fault is named {unknown[0]}; choose from {', '.join(by_name)}")
    stack = Stack(data_dir=args.keep)
    if stack.data_dir.exists():
        parser.error(f"{args.keep} exists, and the drill breaks only a stack of its own")

    failures = []
    with stack:
        drill = Drill(stack, SHORT if args.short else FULL)
        print(verdict.HEADING, flush=True)
        for fault in [by_name[name] for name in args.faults] or FAULTS:
            try:
                tally = drill.run(fault)
            except (DrillError, TimeoutError) as error:
                print(verdict.post_mortem(drill.client.tally, stack), file=sys.stderr)
                findings = [error, *dict.fromkeys(drill.client.tally.wrong)]
                failures += [f"{fault.title}: {each}" for each in findings]
                break
            print(verdict.row(fault, tally), flush=True)
            failures += [f"{fault.title}: {each}" for each in verdict.failures(fault, tally)]
    print("", *failures[:50] or ["Every requirement holds."], sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that what is frozen is thawed.
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
