"""The optional engines' programs, installed from conda-forge into Twite's cache folder."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys

from twitter.stack import binaries, locations

VERSIONS = {
    "opensearch": "3",
    "seaweedfs": "4",
    "rabbitmq-server": "4",
    "etcd": "3",
    "python": "3.12",
    "nodejs": "22",
}


def installed(package):
    """The package's prefix. The first call downloads it."""
    prefix = _prefix(package)
    if not binaries.is_complete(prefix):
        subprocess.run([sys.executable, "-m", __name__, package], check=True, timeout=900)
    return prefix


def patroni():
    """With a Python of its own, as it runs under an account that may not be able to read ours."""
    prefix = installed("python")
    if not (prefix / "bin" / "patroni").exists():
        pip = [sys.executable, "-m", "pip", "--python", prefix / "bin" / "python", "install", "-q"]
        subprocess.run([*pip, "patroni[etcd3,psycopg3]==4.1.*", "psycopg[binary]"], check=True)
    return prefix / "bin" / "patroni"


def pgbouncer():
    found = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if found is None:
        raise RuntimeError("conda-forge lacks PgBouncer. Install it: apt-get install pgbouncer")
    return found


def _prefix(package):
    return locations.cache_dir() / f"{package}{VERSIONS[package]}"


async def _install(package, prefix):
    import rattler

    downloads = prefix.parent / "downloads"
    client = rattler.Client([rattler.networking.RetryMiddleware()], timeout=600)
    records = await rattler.solve(
        [os.environ.get("TWITE_CONDA_CHANNEL") or "conda-forge"],
        [f"{package} {VERSIONS[package]}.*"],
        gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=downloads / "packages", client=client, show_progress=False
    )


def _main(package):
    os.umask(0o022)  # Under root, another user runs these programs.
    prefix = _prefix(package)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / f"{package}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not binaries.is_complete(prefix):
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(package, prefix))
            binaries.mark_complete(prefix)
    os._exit(0)  # As in twitter.stack.download.


if __name__ == "__main__":
    _main(sys.argv[1])
