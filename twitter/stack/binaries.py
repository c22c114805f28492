"""Postgres, Redis and nginx, downloaded once and shared by all of a user's stacks."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from twitter.stack import locations
from twitter.stack.console import say
from twitter.stack.errors import StackError
from twitter.stack.program import Program, python
from twitter.stack.supervisor import Supervisor

# A data folder opens only with the major version of Postgres that made it.
POSTGRES_MAJOR = "17"
REDIS_MAJOR = "8"
PACKAGES = [f"postgresql {POSTGRES_MAJOR}.*", f"redis-server {REDIS_MAJOR}.*"]
NGINX = "nginx >=1.28,<2"


def ensure(supervisor: Supervisor) -> Path:
    """Return the folder that holds the programs, after installing them if need be."""
    return _ensure(supervisor.run, supervisor.folder.path)


def ensure_unsupervised() -> Path:
    """The same, for a command that runs beside a stack."""

    def run(program: Program) -> None:
        done = subprocess.run(program.command, env=program.env, capture_output=True, text=True)
        if done.returncode:
            raise StackError((done.stdout + done.stderr).strip())

    return _ensure(run, Path())


def ensure_nginx(supervisor: Supervisor) -> Path:
    """Return the program. It has a prefix of its own, as a stack may need none of the others."""
    prefix = locations.cache_dir() / "nginx1"
    if not is_complete(prefix):
        say(f"Downloading nginx into {prefix}")
        supervisor.run(_download(prefix, [NGINX], supervisor.folder.path))
    return prefix / "sbin" / "nginx"


def _download(prefix: Path, packages: list[str], cwd: Path) -> Program:
    module = "twitter.stack.download"
    return python("download", module, str(prefix), *packages, cwd=cwd, settings={})


def _ensure(run: Callable[[Program], object], cwd: Path) -> Path:
    prefix = locations.cache_dir() / f"postgres{POSTGRES_MAJOR}-redis{REDIS_MAJOR}"
    if not is_complete(prefix):
        say(f"Downloading PostgreSQL {POSTGRES_MAJOR} and Redis {REDIS_MAJOR} into {prefix}")
        try:
            run(_download(prefix, PACKAGES, cwd))
        except StackError as error:
            raise StackError(
                f"{error}\nCould not install PostgreSQL and Redis. Run this again to retry, name "
                "a mirror of conda-forge in TWITE_CONDA_CHANNEL, or use servers of your own by "
                "setting DATABASE_URL, REDIS_URL and CELERY_BROKER_URL."
            ) from error
    return prefix / "bin"


def is_complete(prefix: Path) -> bool:
    return (prefix / "complete").exists()


def mark_complete(prefix: Path) -> None:
    (prefix / "complete").touch()
