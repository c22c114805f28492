"""Where Twite keeps its data and the servers that it downloads."""

import os
from pathlib import Path


def checkout() -> Path | None:
    """The clone that this code runs from, or None if it was installed as a package."""
    root = Path(__file__).resolve().parents[2]
    return root if (root / "manage.py").exists() and (root / "bin" / "run").exists() else None


def data_dir() -> Path:
    if chosen := _from_environment("TWITE_DATA_DIR"):
        return chosen
    if clone := checkout():
        return clone / ".twite"
    return (_from_environment("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "twite"


def cache_dir() -> Path:
    if chosen := _from_environment("TWITE_CACHE_DIR"):
        return chosen
    if os.geteuid() == 0:
        # Postgres will run as another user, who cannot reach programs in root's home.
        return Path("/var/cache/twite")
    return (_from_environment("XDG_CACHE_HOME") or Path.home() / ".cache") / "twite"


def _from_environment(name: str) -> Path | None:
    value = os.environ.get(name)
    return Path(value).expanduser().resolve() if value else None
