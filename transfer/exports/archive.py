"""Writing an export. `transfer.readers.twite` reads it, and docs/import-export.md describes it."""

import shutil
import time
from collections.abc import Iterable, Iterator
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import msgspec
from django.utils import timezone

from accounts.models import Follow, FollowRequest, User
from attachments import files
from attachments.models import Attachment, State, Use
from core import metadata
from core.times import rfc3339
from notifications import policy
from transfer.exports import polls, preferences, rows, scheduled
from transfer.exports.rows import Record
from transfer.imports import contacts, marks, matching
from transfer.readers import mastodon, twite
from transfer.readers.items import Kind


def write(user_id: int, list_kind: str, file: IO[bytes]) -> Iterator[None]:
    """One list as CSV, or else the whole account. Yields after each record or file."""
    if list_kind:
        yield from _write_chunks(_csv(user_id, Kind(list_kind)), file)
        return
    media: dict[str, tuple[str, str]] = {}
    with ZipFile(file, "w") as archive:
        for name, chunks in _documents(user_id, media):
            with archive.open(_entry(name, ZIP_DEFLATED), "w", force_zip64=True) as entry:
                yield from _write_chunks(chunks, entry)
        for name, stored in media.items():
            _copy(stored, archive, name)
            yield


def _documents(
    user_id: int, media: dict[str, tuple[str, str]]
) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each JSON or CSV file and its content. Fills `media` with the files that they name."""

    def described(attachment: Attachment, stem: str) -> Record:
        # A video that is still being converted goes as it was uploaded.
        stored = attachment.file if attachment.state == State.READY else attachment.source
        name = f"{stem}.{stored.rpartition('.')[2]}"
        media[name] = stored, attachment.file
        focus = None if attachment.focus_x is None else [attachment.focus_x, attachment.focus_y]
        return {
            "file": name,
            "type": attachment.type,
            "alt_text": attachment.alt_text,
            "focus": focus,
        }

    def tweets(found: Iterable[tuple[Record, list[Attachment]]]) -> Iterator[Record]:
        for record, shown in found:
            prefix = twite.media_prefix(record["key"])
            numbers = {each: number for number, each in enumerate(shown, 1)}
            for version in record.get("history", ()):
                version["media"] = [
                    described(each, f"{prefix}{numbers.setdefault(each, len(numbers) + 1)}")
                    | {"alt_text": alt_text}
                    for each, alt_text in version["media"]
                ]
            yield record | {"media": [described(a, f"{prefix}{numbers[a]}") for a in shown]}

    pictures = Attachment.objects.filter(owner_id=user_id, use__in=[Use.AVATAR, Use.HEADER])
    index = _index(user_id, {each.use: described(each, f"media/{each.use}") for each in pictures})
    yield twite.INDEX, [msgspec.json.format(msgspec.json.encode(index)), b"\n"]
    yield f"{Kind.TWEETS}.json", _array(tweets(rows.tweets(user_id, public=True)))
    yield twite.NON_PUBLIC_TWEETS, _array(tweets(rows.tweets(user_id, public=False)))
    yield twite.SCHEDULED_TWEETS, _array(tweets(scheduled.tweets(user_id)))
    yield "votes.json", _array(polls.votes(user_id))
    for kind in marks.KINDS:
        yield f"{kind}.json", _array(rows.marked(user_id, kind))
    for kind in contacts.EDGES:
        yield f"{kind}.json", _array(_listed(user_id, kind))
        yield mastodon.FILE_NAMES[kind], _csv(user_id, kind)
    for kind, records in preferences.RECORDS.items():
        yield f"{kind}.json", _array(records(user_id))
    yield mastodon.FILE_NAMES[Kind.LISTS], _csv(user_id, Kind.LISTS)
    yield "followers.json", _array(rows.accounts(user_id, Follow, incoming=True))


def _index(user_id: int, pictures: Record) -> Record:
    user = User.objects.get(id=user_id)
    found = rows.references(user.id, user.pins)
    pins = [found[tweet_id] for tweet_id in user.pins if tweet_id in found]
    return {
        "version": twite.VERSION,
        "domain": matching.domain(),
        "exported_at": rfc3339(timezone.now()),
        "profile": {
            "id": str(user.id),
            "username": user.username,
            "display_name": user.display_name,
            "bio": user.bio,
            "protected": user.protected,
            "default_visibility": user.default_audience,
            "default_language": user.default_language or None,
            "default_quote_policy": user.default_quote_policy,
            "default_sensitive": user.default_sensitive,
            "created_at": rfc3339(user.created_at),
            "pinned_tweet": pins[0] if pins else None,
            "older_pins": pins[1:],
            "fields": [{"name": name, "value": value} for name, value in user.fields],
            "featured_tags": user.featured_tags,
            "bot": user.bot,
            "metadata": metadata.to_json(user.metadata),
            "notification_policy": policy.of(user.id),
            "discoverable": user.discoverable,
            "in_directory": user.in_directory,
            "reason_for_joining": user.sign_up.reason if hasattr(user, "sign_up") else "",
            "avatar": pictures.get(Use.AVATAR),
            "header": pictures.get(Use.HEADER),
        },
    }


def _listed(user_id: int, kind: Kind) -> Iterator[Record]:
    edges = [contacts.EDGES[kind]]
    if kind == Kind.FOLLOWS:
        edges.append(FollowRequest)
    accounts = (account for edge in edges for account in rows.accounts(user_id, edge))
    return preferences.with_options(user_id, kind, accounts)


def _csv(user_id: int, kind: Kind) -> Iterator[bytes]:
    domain = matching.domain()
    if kind == Kind.LISTS:
        return map(str.encode, mastodon.list_lines(preferences.lists(user_id), domain))
    return map(str.encode, mastodon.lines(kind, _listed(user_id, kind), domain))


def _array(records: Iterable[Record]) -> Iterator[bytes]:
    yield b"["
    for count, record in enumerate(records):
        yield (b",\n" if count else b"\n") + msgspec.json.encode(record)
    yield b"\n]\n"


def _write_chunks(chunks: Iterable[bytes], file: IO[bytes]) -> Iterator[None]:
    for chunk in chunks:
        file.write(chunk)
        yield


def _copy(candidates: Iterable[str], archive: ZipFile, name: str) -> None:
    """Copy the first that exists: a video may have been converted, or a tweet deleted, since."""
    for stored in candidates:
        try:
            content = files.open_file(stored)
        except FileNotFoundError:
            continue
        with content, archive.open(_entry(name, ZIP_STORED), "w") as entry:
            shutil.copyfileobj(content, entry)
        return


def _entry(name: str, compression: int) -> ZipInfo:
    entry = ZipInfo(name, time.gmtime()[:6])
    entry.compress_type, entry.external_attr = compression, 0o644 << 16
    return entry
