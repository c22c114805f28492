"""Reading a user's file as text."""

from collections.abc import Iterator
from functools import partial
from typing import IO, Literal

import webencodings

_CHUNK_BYTES = 2**16


def decoded(file: IO[bytes], errors: Literal["strict", "replace"]) -> Iterator[str]:
    """The text in chunks: UTF-8, unless a byte-order mark says UTF-16. The mark is left out."""
    chunks: Iterator[str]
    chunks, _ = webencodings.iter_decode(
        iter(partial(file.read, _CHUNK_BYTES), b""), "utf-8", errors
    )
    return chunks
