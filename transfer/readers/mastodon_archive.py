"""Mastodon's account archive: ActivityStreams in outbox.json and actor.json, with the media."""

import hashlib
import re
from collections.abc import Iterator
from posixpath import basename
from typing import IO, Any
from urllib.parse import unquote

from accounts.audiences import Audience
from accounts.models import MAX_FIELDS
from core.text import languages
from notifications.policy import Policy
from transfer.readers import json_stream, loose, mastodon_audience, mastodon_text, twite_polls
from transfer.readers.container import MAX_DATA_BYTES, Container
from transfer.readers.items import (
    MAX_FILES,
    BadArchive,
    File,
    Item,
    Kind,
    Loss,
    Mark,
    Post,
    Profile,
    Reason,
    Skipped,
    Source,
)

OUTBOX = "outbox.json"
_ACTOR = "actor.json"
_ITEMS = "orderedItems"
# Before it, a path has the server's folder or bucket, in the outbox or in the archive or in both.
_MEDIA_FOLDER = "media_attachments/"
_STATUS = re.compile(r"https?://([a-z0-9.:-]{1,255})/(?:[^?#]*/)?([0-9A-Za-z-]{1,64})")
_OLD_STATUS = re.compile(r"tag:([a-z0-9.-]{1,255}),[0-9-]+:objectId=([0-9]{1,19}):.*")
_SEQUENCE_BITS = 16  # Of a post's id, below its time in milliseconds.


def find(files: Container) -> "MastodonArchive | None":
    found = [name for name in files.members if basename(name) == OUTBOX]
    if len(found) > 1:
        raise BadArchive("It holds several archives. Import one at a time.")
    return MastodonArchive(files, found[0].removesuffix(OUTBOX)) if found else None


class MastodonArchive(Source):
    def __init__(self, files: Container, prefix: str) -> None:
        self._files, self._outbox = files, prefix + OUTBOX
        marks = {kind: f"{prefix}{kind}.json" for kind in (Kind.LIKES, Kind.BOOKMARKS)}
        self._marks = {kind: name for kind, name in marks.items() if name in files.members}
        actor = [name for name in [prefix + _ACTOR] if name in files.members]
        data = [self._outbox, *actor, *self._marks.values()]
        others = [name for name in files.members if name.startswith(prefix) and name not in data]
        self._media = {_media_path(name.removeprefix(prefix)): name for name in others}
        files.check_data(data, MAX_DATA_BYTES)
        files.check_media(name for name in others if not name.endswith(".json"))
        if isinstance(next(json_stream.each_under(files, self._outbox, _ITEMS), None), str):
            raise BadArchive(f"It lists links, not posts. Give {OUTBOX} or the whole archive.")
        self._actor = json_stream.whole(files, actor[0]) if actor else None
        profile = self._profile() if self._actor else None
        super().__init__(format="mastodon", fingerprint=files.fingerprint(data), profile=profile)

    def open(self, name: str) -> IO[bytes]:
        return self._files.open(name)

    def items(self) -> Iterator[Item]:
        unused = dict(self._media)  # Or one file could be imported a million times.
        for count, activity in enumerate(
            json_stream.each_under(self._files, self._outbox, _ITEMS), 1
        ):
            note, kind = loose.at(activity, "object"), loose.at(activity, "type")
            is_post = kind == "Create" and loose.at(note, "type") in ("Note", "Question", "Article")
            if kind == "Announce":
                yield Skipped(Kind.TWEETS, Reason.RETWEET, _key(note))
            elif is_post and (key := _key(note)):
                yield _post(key, count, activity, note, unused)
            else:
                yield Skipped(Kind.TWEETS, Reason.UNREADABLE, f"{OUTBOX} #{count}")
        for marked, name in self._marks.items():
            for link in json_stream.each_under(self._files, name, _ITEMS):
                yield self._mark(marked, loose.text(link))

    def _mark(self, kind: Kind, link: str) -> Mark | Skipped:
        """The archive has no date for it, so it gets its post's."""
        if link.startswith(f"{loose.text(loose.at(self._actor, 'id'))}/"):
            created_ms = (loose.number(basename(link)) or 0) >> _SEQUENCE_BITS
            return Mark(kind, _key(link), 0, 0, created_ms)
        return Skipped(kind, Reason.OTHER_SERVER, _key(link))

    def _profile(self) -> Profile:
        def text(record: Any, field: str) -> str:
            html = loose.text(loose.at(record, field))
            return "" if mastodon_text.is_too_long(html) else mastodon_text.of(html)

        def picture(field: str) -> File | None:
            name = self._media.get(loose.text(loose.at(self._actor, field, "url")))
            return File(name) if name else None

        actor = self._actor
        listed = loose.many(loose.at(actor, "attachment"))
        fields = [each for each in listed if loose.at(each, "type") == "PropertyValue"]
        return Profile(
            id=0,
            display_name=loose.text(loose.at(actor, "name")),
            bio=text(actor, "summary"),
            protected=loose.flag(loose.at(actor, "manuallyApprovesFollowers")),
            fields=[
                (loose.text(field.get("name")), text(field, "value"))
                for field in fields[: MAX_FIELDS + 1]
            ],
            bot=loose.at(actor, "type") == "Service",
            notification_policy=Policy(),
            discoverable=loose.at(actor, "discoverable") is not False,
            pins=[],
            avatar=picture("icon"),
            header=picture("image"),
        )


def _post(
    key: str, rank: int, activity: dict[str, Any], note: dict[str, Any], unused: dict[str, str]
) -> Post | Skipped:
    created_ms = loose.unix_ms(note.get("published") or activity.get("published"))
    if created_ms is None:
        return Skipped(Kind.TWEETS, Reason.BAD_DATE, key)
    by_language = note["contentMap"] if isinstance(note.get("contentMap"), dict) else {}
    html = loose.text(note.get("content") or next(iter(by_language.values()), ""))
    if mastodon_text.is_too_long(html):
        return Skipped(Kind.TWEETS, Reason.TOO_LONG, key)
    tags = loose.one_or_many(note.get("tag"))
    quoted = note.get("quote") or note.get("quoteUri") or note.get("quoteUrl")
    addresses = _addresses(tags)
    # A link's preview is listed as an attachment too.
    attached = [a for a in loose.one_or_many(note.get("attachment")) if loose.at(a, "url")]
    files = tuple(filter(None, (_file(each, unused) for each in attached[:MAX_FILES])))
    post = Post(
        key=key,
        rank=rank,
        created_ms=created_ms,
        text=loose.text(mastodon_text.of(html, addresses, has_quote=bool(_link(quoted)))),
        content_warning=loose.text(note.get("summary")),
        sensitive=loose.flag(note.get("sensitive")),
        reply_to=_key(note.get("inReplyTo")),
        reply_link=_link(note.get("inReplyTo")),
        quote_of=_key(quoted),
        quote_link=_link(quoted),
        files=files,
        missing_files=len(attached[:MAX_FILES]) - len(files),
        media_link=_link(note.get("url")) if attached else "",
        audience=mastodon_audience.of(activity, note),
        quote_policy=mastodon_audience.quote_policy(note),
        language=languages.parse(next(iter(by_language), "")) or "",
        edited_ms=loose.unix_ms(note.get("updated")) or 0,
    )
    is_local_only = mastodon_audience.is_local_only(note, post.text)
    if is_local_only:
        post.audience = Audience.MENTIONED
    losses = {
        Loss.LOCAL_ONLY: is_local_only,
        Loss.MENTION: addresses,
        Loss.EMOJI: any(loose.at(tag, "type") == "Emoji" for tag in tags),
        Loss.EXTRA_FILES: len(attached) > MAX_FILES,
        Loss.QUOTE: quoted and not post.quote_of,
    }
    post.lost = tuple(loss for loss, applies in losses.items() if applies)
    twite_polls.add_ended(post, _poll(note))
    return post


def _addresses(tags: list[Any]) -> dict[str, str]:
    """By link, and by name and server as linked: a server may go by another name in addresses."""
    found = {}
    for tag in tags:
        name, link = (loose.text(loose.at(tag, field)) for field in ("name", "href"))
        if loose.at(tag, "type") == "Mention" and (server := re.match(r"https?://([^/]+)/", link)):
            username, _, domain = name.removeprefix("@")[:400].partition("@")
            whole = f"@{username}@{domain or server[1]}"
            found[link] = found[f"@{username}@{server[1]}".lower()] = whole
    return found


def _poll(note: dict[str, Any]) -> dict[str, Any]:
    """As an export from Twite has it."""
    options = loose.many(note.get("oneOf") or note.get("anyOf"))
    return {
        "options": [
            {"text": loose.at(each, "name"), "vote_count": loose.at(each, "replies", "totalItems")}
            for each in options
        ],
        "multiple": bool(note.get("anyOf")),
        "expires_at": note.get("endTime") or note.get("published"),
        "voter_count": note.get("votersCount"),
    }


def _file(attachment: dict[str, Any], unused: dict[str, str]) -> File | None:
    path = _media_path(loose.text(attachment["url"]).partition("?")[0])
    if name := unused.pop(path, None) or unused.pop(unquote(path), None):
        alt_text = loose.text(attachment.get("name"))
        return File(name, alt_text, loose.focus(attachment.get("focalPoint")))
    return None


def _media_path(path: str) -> str:
    return path[max(0, path.rfind(_MEDIA_FOLDER)) :].lstrip("/")


def _link(value: Any) -> str:
    return loose.link(loose.at(value, "id") or value)


def _key(value: Any) -> str:
    """Such as "mastodon:1093@example.org". Two servers may each have a post of one number."""
    uri = loose.text(loose.at(value, "id") or value)[:2000]
    if match := _STATUS.fullmatch(uri) or _OLD_STATUS.fullmatch(uri):
        return f"mastodon:{match[2]}@{match[1]}"
    return f"mastodon:{hashlib.sha256(uri.encode()).hexdigest()[:20]}@-" if uri else ""
