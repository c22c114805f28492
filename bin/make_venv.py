"""Make .venv and install the pinned requirements into it, unless that is done already."""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
import tomllib
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
HOME_STAMP = VENV / "made-for"


def main() -> None:
    # Several runs may start at once: one installs and the others wait for it.
    fcntl.flock(os.open(ROOT / "bin", os.O_RDONLY), fcntl.LOCK_EX)
    if not is_usable():
        create()
    install("requirements.txt", "--editable", str(ROOT))
    if "--dev" in sys.argv:
        install("requirements-dev.txt")


def is_usable() -> bool:
    """A virtual environment breaks when it is moved, or when its Python is removed."""
    return PYTHON.exists() and has_stamp(HOME_STAMP, str(ROOT))


def create() -> None:
    say("Making .venv")
    venv.create(VENV, clear=True, symlinks=True)
    # Debian ships ensurepip apart from Python; a pip from outside can stand in for it.
    if find_spec("ensurepip"):
        command = [str(PYTHON), "-m", "ensurepip", "--default-pip"]
    else:
        command = [sys.executable, "-m", "pip", "--python", str(PYTHON), "install", "pip"]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        sys.exit(
            f"twite: {sys.executable} could not put pip into .venv. "
            "On Debian and Ubuntu, install the package python3-venv."
        )
    HOME_STAMP.write_text(str(ROOT))


def install(requirements: str, *more: str) -> None:
    stamp, wanted = VENV / f"installed-{requirements}", fingerprint(requirements)
    if has_stamp(stamp, wanted):
        return
    say(f"Installing {requirements}")
    stamp.unlink(missing_ok=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "--requirement", requirements, *more], cwd=ROOT).returncode:
        sys.exit(
            f"twite: pip could not install {requirements}; see above. Run this again to retry."
        )
    stamp.write_text(wanted)


def fingerprint(requirements: str) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    inputs = json.dumps([project, (ROOT / requirements).read_text()])
    return hashlib.sha256(inputs.encode()).hexdigest()


def has_stamp(stamp: Path, text: str) -> bool:
    return stamp.exists() and stamp.read_text() == text


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"twite: cannot set up {VENV}: {error}")
