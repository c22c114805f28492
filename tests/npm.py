"""Packages from npm for tests. They and Node.js go into Twite's cache folder on first use."""

import fcntl
import os
import subprocess

from tests.scale import programs
from twitter.stack import binaries


def environment(package, version):
    """For running `node` with a script that can `require` the package."""
    node = programs.installed("nodejs")
    folder = node / f"{package}-{version}"
    env = os.environ | {
        "PATH": f"{node / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "NODE_PATH": str(folder / "node_modules"),
    }
    with (node / f"{package}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not binaries.is_complete(folder):
            install = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", folder]
            subprocess.run([*install, f"{package}@{version}"], env=env, check=True, timeout=300)
            binaries.mark_complete(folder)
    return env
