"""Django's storage on a disk, with a bucket's promise: once `save` returns, the file is safe."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from core import disk


class DiskStorage(FileSystemStorage):
    def require_room(self, size: int = 0) -> None:
        disk.require_room(Path(self.location), size)

    def delete(self, name: str) -> None:
        """Synced too, or a power cut would bring back a file whose row is gone."""
        super().delete(name)
        path = Path(self.path(name))
        with suppress(FileNotFoundError):
            disk.sync_folders(path, up_to=path.parent)

    def _save(self, name: str, content: "File[Any]") -> str:
        self.require_room(0 if self._is_on_this_disk(content) else content.size)
        try:
            name = str(super()._save(name, content))  # type: ignore[misc]
            path = Path(self.path(name))
            disk.sync(path)
            disk.sync_folders(path, up_to=Path(self.location).parent)
        except Exception:
            with suppress(OSError):
                super().delete(name)
            raise
        return name

    def _is_on_this_disk(self, content: "File[Any]") -> bool:
        """Django moves such an upload, which takes no more room."""
        root = Path(self.location)
        if not (hasattr(content, "temporary_file_path") and root.exists()):
            return False
        return Path(content.temporary_file_path()).stat().st_dev == root.stat().st_dev
