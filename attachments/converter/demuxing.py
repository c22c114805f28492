"""Opening an upload with FFmpeg."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

# FFmpeg is handed an open file, and may open nothing else, whatever that file refers to.
_NO_REFERENCES = {"protocol_whitelist": "none", "enable_drefs": "0"}


@contextmanager
def opened(path: Path, demuxer: str) -> Iterator[InputContainer]:
    with (
        path.open("rb") as file,
        av.open(
            file, "r", demuxer, container_options=_NO_REFERENCES, metadata_errors="ignore"
        ) as container,
    ):
        yield container
