"""Installs the servers from conda-forge. A process of its own, so that it can be cut short."""

import asyncio
import fcntl
import os
import shutil
import sys
from pathlib import Path

import rattler

from twitter.stack import binaries

TIMEOUT = 300


def download(prefix: Path, packages: list[str]) -> None:
    os.umask(0o022)  # Under root, another user runs these programs.
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not binaries.is_complete(prefix):
            # Programs have their prefix written into them, so they cannot be moved in when done.
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(prefix, packages, downloads=prefix.parent / "downloads"))
            os.sync()  # Or a power cut leaves the mark, and empty programs.
            binaries.mark_complete(prefix)


async def _install(prefix: Path, packages: list[str], downloads: Path) -> None:
    client = rattler.Client([rattler.networking.RetryMiddleware()], timeout=TIMEOUT)
    records = await rattler.solve(
        [os.environ.get("TWITE_CONDA_CHANNEL") or "conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=downloads / "packages", client=client, show_progress=False
    )


if __name__ == "__main__":
    status = 0
    try:
        # The first release's launcher names no packages.
        download(Path(sys.argv[1]), sys.argv[2:] or binaries.PACKAGES)
    except Exception as error:  # rattler's errors share no base class.
        print(error, flush=True)
        status = 1
    os._exit(status)  # Leave without racing rattler's native threads through Python's teardown.
