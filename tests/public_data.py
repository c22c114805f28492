"""Public test data, which is kept outside the project."""

import os
from pathlib import Path

import pytest


def path(name):
    """The file or folder under TWITE_TEST_DATA. Skips the test if it is not there."""
    folder = os.environ.get("TWITE_TEST_DATA")
    if not folder or not (Path(folder) / name).exists():
        pytest.skip(f"TWITE_TEST_DATA does not name a folder that holds {name}")
    return Path(folder).resolve() / name
