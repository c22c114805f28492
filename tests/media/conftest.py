import pytest


@pytest.fixture(autouse=True)
def stored(settings, tmp_path):
    """Gives the test a storage of its own, and lists the files in it."""
    root = settings.MEDIA_ROOT = tmp_path / "media"
    return lambda: sorted(str(p.relative_to(root)) for p in root.rglob("*") if p.is_file())
