"""Every storage that holds users' files, through Django's API, so a bucket does as a disk does."""

from collections.abc import Iterator

from django.conf import settings
from django.core.files.storage import Storage, storages


def of_users() -> dict[str, Storage]:
    """Without the public bucket, which holds only copies."""
    return {a: storages[a] for a in settings.STORAGES if a not in ("staticfiles", "public")}


def names_in(storage: Storage, folder: str = "") -> Iterator[str]:
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:  # Not made yet, or removed just now.
        return
    yield from (f"{folder}{name}" for name in files if name)
    for name in folders:
        yield from names_in(storage, f"{folder}{name}/")
