"""Measure Twite and print a table. Exits with 1 if a required figure is missed."""

import argparse
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import django

from bench import figures, footprint, growth, latency, reads, release, shards, site, streams
from bench.figures import Figure
from tests.scale import citus
from tests.upgrade.releases import COMMITS

# In this order, because `latency` adds a million accounts.
PARTS = (
    "idle",
    "streams",
    "shards",
    "release",
    "growth",
    "throughput",
    "cold",
    "fan_out",
    "likes",
    "mix",
    "regions",
    "latency",
    "ids",
)
WITH_OWN_STACKS = {"idle", "streams", "shards"}
GRAPH = "ego-twitter/ego-twitter-top5000.edges.gz"


def main() -> None:
    parser = argparse.ArgumentParser(prog="bin/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default all of: {', '.join(PARTS)}")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the data, for another run")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw `throughput` as SVG")
    parser.add_argument(
        "--release", type=int, choices=COMMITS, default=max(COMMITS), help="to compare"
    )
    args = parser.parse_args()
    graph = Path(os.environ.get("TWITE_TEST_DATA", "."), GRAPH).resolve()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    if not graph.exists():
        parser.error(f"TWITE_TEST_DATA must name a folder that holds {GRAPH}")
    if not shutil.which("wrk"):
        parser.error("wrk is not installed")
    parts = list(args.parts or PARTS)
    if "shards" in parts and not citus.PROGRAMS:
        lacking = "`shards` needs TWITE_TEST_CITUS: a folder of Postgres programs that have Citus"
        if args.parts:
            parser.error(lacking)
        print(f"Left out, as {lacking}.", file=sys.stderr)
        parts.remove("shards")

    found = {}
    print("| Measure | Median | Spread | Required |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory(prefix="twite-bench-") as scratch:
        Path(scratch).chmod(0o755)  # Under root, Postgres runs as another user.
        for figure in measure(parts, args.keep or Path(scratch), graph, args.release):
            found[figure.name] = figure
            print(figure.row(), flush=True)
    if args.plot and (bars := {n: found[n] for n in reads.RATES.values() if n in found}):
        args.plot.write_text(figures.plot("Warm home reads a second", bars))
    sys.exit(not all(figure.is_met for figure in found.values()))


def measure(parts: list[str], folder: Path, graph: Path, number: int) -> Iterator[Figure]:
    if "idle" in parts:  # First, while it shares its memory with no other stack.
        yield from footprint.idle()
    if "streams" in parts:
        yield from streams.measure()
    if "shards" in parts:
        yield from shards.measure(folder / "searchable", graph)
    if WITH_OWN_STACKS.issuperset(parts):
        return
    with ExitStack() as beside, ExitStack() as running:
        if "release" in parts:
            old = beside.enter_context(release.running(number, folder, graph))
        usual = running.enter_context(site.running(folder / "usual", graph))
        # Some parts call the product's own code, on this stack's servers.
        os.environ.update(usual.settings, DJANGO_SETTINGS_MODULE="twitter.settings")
        django.setup()
        logging.disable(logging.INFO)
        from bench import regions, writes
        from core.cache import generation

        def compare(usual: site.Site) -> Iterator[Figure]:
            with beside:
                yield from release.compare(usual, old)

        def tenfold(usual: site.Site) -> Iterator[Figure]:
            with site.running(folder / "large", graph, times=10) as large:
                yield from growth.compare(usual, large)

        measures: dict[str, Callable[[site.Site], Iterator[Figure]]] = {
            "release": compare,
            "growth": tenfold,
            "throughput": reads.throughput,
            "cold": reads.cold,
            "fan_out": writes.fan_out,
            "likes": writes.likes,
            "mix": reads.mix,
            "regions": regions.measure,
            "latency": latency.measure,
            "ids": footprint.ids,
        }
        for part in (part for part in measures if part in parts):
            yield from measures[part](usual)
        generation.stop_polling()


if __name__ == "__main__":
    main()
