"""megalodon, the library of Whalebird and Fedistar, as npm has it, against a real stack."""

import os
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.media import samples
from tests.scale import programs
from tests.stack.harness import Stack
from twitter.stack import binaries

VERSION = "10.0.5"
ROUND = Path(__file__).with_name("megalodon_round.cjs")
PASSWORD = "a long walk by the canal"


@pytest.fixture
def node_environment():
    """Node.js and megalodon are installed in Twite's cache folder on first use."""
    node = programs.installed("nodejs")
    folder = node / f"megalodon-{VERSION}"
    env = os.environ | {
        "PATH": f"{node / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "NODE_PATH": str(folder / "node_modules"),
    }
    if not binaries.is_complete(folder):
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", folder]
        subprocess.run([*install, f"megalodon@{VERSION}"], env=env, check=True, timeout=300)
        binaries.mark_complete(folder)
    return env


def test_a_members_round(node_environment, tmp_path):
    picture = tmp_path / "floor.jpg"
    picture.write_bytes(samples.photo())
    with Stack(env={"TWITE_RATE_LIMITS": "off"}) as stack:
        for name in ("ada", "bob"):
            account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
            httpx.post(f"{stack.url}/v1/users", json=account).raise_for_status()
        done = subprocess.run(
            ["node", ROUND, stack.url, picture],
            env=node_environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.split()[-1] == "leaving"
