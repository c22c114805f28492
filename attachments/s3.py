"""Django's storage on S3. Only the settings name this module, so boto3 is loaded only if used."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage
from urllib3.exceptions import HTTPError

from attachments import files
from core.outages import Outage

log = logging.getLogger(__name__)

_CONFIG = Config(
    connect_timeout=2,
    read_timeout=10,
    retries={"mode": "standard", "total_max_attempts": 2},
    signature_version="s3v4",
    # Many stores other than Amazon's refuse the checksums that boto3 adds of its own accord.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
_BUFFER_BYTES = 256 * 1024


@contextmanager
def _as_storage_errors() -> Iterator[None]:
    """Fail as a storage on disk does for a missing file, and with an `Outage` for all else."""
    try:
        yield
    except (BotoCoreError, Boto3Error, ClientError, HTTPError) as error:
        code = error.response["Error"].get("Code") if isinstance(error, ClientError) else None
        if code in ("404", "NoSuchKey"):
            raise FileNotFoundError(str(error)) from error
        log.warning("S3 failed: %s", error)
        raise Outage("The file storage") from error


class Bucket(S3Storage):  # type: ignore[misc]
    """The private bucket, which holds every file."""

    def __init__(self, **options: Any) -> None:
        transfers = TransferConfig(use_threads=False)
        super().__init__(client_config=_CONFIG, transfer_config=transfers, **options)

    def get_object_parameters(self, name: str) -> dict[str, str]:
        if files.PUBLIC_NAME.fullmatch(name):
            content_type = files.CONTENT_TYPES[name.rpartition(".")[2]]
            return {"ContentType": content_type, "CacheControl": files.CACHING}
        return {
            "ContentType": "application/octet-stream",
            "ContentDisposition": "attachment",
            "CacheControl": "no-store",
        }

    def lets_anyone_read(self, name: str) -> bool:
        return self._allows_unsigned("head_object", Key=name)

    def lets_anyone_list(self) -> bool:
        return self._allows_unsigned("list_objects_v2", MaxKeys=1)

    @_as_storage_errors()
    def _allows_unsigned(self, operation: str, **arguments: object) -> bool:
        call = getattr(self.unsigned_connection.meta.client, operation)
        try:
            call(Bucket=self.bucket_name, **arguments)
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
                raise
            return False
        return True

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        """The library's own file downloads all of a video to read any range of it."""
        if mode != "rb":
            raise ValueError("A stored file can only be opened to read bytes.")
        reader = _Reader(self.bucket.Object(name), self.size(name))
        return File(io.BufferedReader(reader, _BUFFER_BYTES), name)

    _save = _as_storage_errors()(S3Storage._save)
    delete = _as_storage_errors()(S3Storage.delete)
    exists = _as_storage_errors()(S3Storage.exists)
    listdir = _as_storage_errors()(S3Storage.listdir)
    size = _as_storage_errors()(S3Storage.size)


class PublicBucket(Bucket):
    """Holds copies of the files that anyone may fetch."""

    @_as_storage_errors()
    def copy_from(self, source: Bucket, name: str) -> None:
        if not files.PUBLIC_NAME.fullmatch(name):
            raise ValueError(f"{name} is not a file that may be public.")
        try:
            self.bucket.Object(name).copy_from(
                CopySource={"Bucket": source.bucket_name, "Key": name},
                MetadataDirective="REPLACE",
                **self.get_object_parameters(name),
            )
        except ClientError:
            # Not every store says that the source is missing, and waiting would not bring it back.
            source.size(name)
            raise


class _Reader(io.RawIOBase):
    """Streams an object from wherever the last seek left off."""

    def __init__(self, stored: Any, size: int) -> None:
        self._stored, self._size = stored, size
        self._at = 0
        self._body: IO[bytes] | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        to = offset + (0, self._at, self._size)[whence]
        if to < 0:
            raise OSError("Cannot seek before the start of a file.")
        if to != self._at:
            self._close_body()
            self._at = to
        return to

    def readinto(self, buffer: Any) -> int:
        if self._at >= self._size:
            return 0
        try:
            chunk = self._read(len(buffer))
        except Outage:  # S3 closes the connection of a reader that pauses for long.
            self._close_body()
            chunk = self._read(len(buffer))
        buffer[: len(chunk)] = chunk
        self._at += len(chunk)
        return len(chunk)

    def close(self) -> None:
        self._close_body()
        super().close()

    @_as_storage_errors()
    def _read(self, count: int) -> bytes:
        if self._body is None:
            self._body = self._stored.get(Range=f"bytes={self._at}-")["Body"]
        return self._body.read(count)

    def _close_body(self) -> None:
        if self._body is not None:
            self._body.close()
            self._body = None
