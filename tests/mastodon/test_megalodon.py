"""megalodon, the library of Whalebird and Fedistar, as npm has it, against a real stack."""

import subprocess
from pathlib import Path

import httpx

from tests import npm
from tests.media import samples
from tests.stack.harness import Stack

VERSION = "10.0.5"
ROUND = Path(__file__).with_name("megalodon_round.cjs")
PASSWORD = "a long walk by the canal"


def test_a_members_round(tmp_path):
    picture = tmp_path / "floor.jpg"
    picture.write_bytes(samples.photo())
    with Stack(env={"TWITE_RATE_LIMITS": "off"}) as stack:
        for name in ("ada", "bob"):
            account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
            httpx.post(f"{stack.url}/v1/users", json=account).raise_for_status()
        done = subprocess.run(
            ["node", ROUND, stack.url, picture],
            env=npm.environment("megalodon", VERSION),
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.split()[-1] == "leaving"
