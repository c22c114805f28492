"""An export from Twite, as `transfer.exports.archive` writes it."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import IO, Any
from urllib.parse import quote

import msgspec

from accounts.audiences import Audience, QuotePolicy
from accounts.models import MAX_FEATURED_TAGS, MAX_FIELDS, MAX_PINS
from accounts.preferences.writing import MAX_TITLE
from core import metadata
from core.text import languages
from notifications.policy import Policy
from transfer.readers import json_stream, loose, twite_polls, twite_preferences
from transfer.readers.container import MAX_DATA_BYTES, Container
from transfer.readers.items import (
    LISTS,
    MAX_FILES,
    BadArchive,
    File,
    Item,
    Kind,
    Loss,
    Mark,
    Planned,
    Post,
    Profile,
    Reason,
    Skipped,
    Source,
)
from tweets.edits.versions import MAX_EDITS

INDEX = "twite.json"
# In a file of their own, because release 1 publishes all that is in tweets.json.
NON_PUBLIC_TWEETS = "non_public_tweets.json"
SCHEDULED_TWEETS = "scheduled_tweets.json"
VERSION = 1
KINDS = (Kind.TWEETS, Kind.LIKES, Kind.BOOKMARKS, *LISTS)

_YEAR_9000_MS = 221_845_392_000_000
_KEY = re.compile(r"(x|twite):(0|[1-9][0-9]{0,18})|mastodon:[0-9A-Za-z-]{1,64}@[a-z0-9.:-]{1,255}")
_LEFT_BEHIND = {Loss.FOLLOWER: "followers.json", Loss.VOTE: "votes.json"}


def media_prefix(key: str) -> str:
    """Files are named for their tweet, so that one file cannot be imported a million times."""
    return f"media/{quote(key.replace(':', '-'))}-"


def find(files: Container) -> "TwiteExport | None":
    found = sorted(name for name in files.members if basename(name) == INDEX)
    if len(found) > 1:
        raise BadArchive("It holds several exports. Import one at a time.")
    return TwiteExport(files, found[0].removesuffix(INDEX)) if found else None


class TwiteExport(Source):
    def __init__(self, files: Container, prefix: str) -> None:
        self._files, self._prefix = files, prefix
        names = [prefix + INDEX, *(f"{prefix}{kind}.json" for kind in KINDS)]
        for name in names:
            if name not in files.members:
                raise BadArchive(f"This export from Twite lacks {name}.")
        if (non_public := prefix + NON_PUBLIC_TWEETS) in files.members:
            names.append(non_public)
        files_of = {kind: f"{prefix}{kind}.json" for kind in twite_preferences.KINDS}
        self._preferences = {kind: name for kind, name in files_of.items() if name in files.members}
        names += self._preferences.values()
        self._scheduled = [name for name in [prefix + SCHEDULED_TWEETS] if name in files.members]
        left = {loss: prefix + name for loss, name in _LEFT_BEHIND.items()}
        self._left = {loss: name for loss, name in left.items() if name in files.members}
        files.check_data([*names, *self._scheduled, *self._left.values()], MAX_DATA_BYTES)
        files.check_media(name for name in files.members if name.startswith(f"{prefix}media/"))
        index = json_stream.whole(files, prefix + INDEX)
        if loose.number(loose.at(index, "version")) != VERSION:
            raise BadArchive(f"{INDEX} is not of version {VERSION}, which this Twite reads.")
        self._domain = loose.text(loose.at(index, "domain"))[:255]
        profile = self._profile(loose.at(index, "profile"))
        super().__init__(format="twite", fingerprint=files.fingerprint(names), profile=profile)
        if non_public in names:
            self.has_non_public_tweets = any(True for _ in json_stream.each(files, non_public))

    def open(self, name: str) -> IO[bytes]:
        return self._files.open(self._prefix + name)

    def items(self) -> Iterator[Item]:
        for kind in KINDS:
            yield from self._items_in(f"{kind}.json", kind, {"visibility": "public"})
        # Last, so that the other items are numbered as release 1 numbers them.
        if self.has_non_public_tweets:
            yield from self._items_in(NON_PUBLIC_TWEETS, Kind.TWEETS, {})
        for kind, name in self._preferences.items():
            for record in json_stream.each(self._files, name):
                yield from twite_preferences.items(kind, record, self._domain)
        for loss, name in self._left.items():
            self.left_behind[loss] = sum(1 for _ in json_stream.each(self._files, name))

    def scheduled(self) -> Iterator[Planned]:
        for record in (
            each for name in self._scheduled for each in json_stream.each(self._files, name)
        ):
            key, due_ms = _key(record), loose.unix_ms(loose.at(record, "scheduled_at"))
            audience = _audience(loose.at(record, "visibility"))
            if key and audience and due_ms and 0 < due_ms < _YEAR_9000_MS:
                yield Planned(
                    self._post(key, 0, due_ms, audience, record | {"poll": None}),
                    twite_polls.draft(record.get("poll")),
                    self._domain,
                    loose.number(loose.at(record, "reply_to", "id")),
                    loose.number(loose.at(record, "quote_of", "id")),
                )

    def _items_in(self, name: str, kind: Kind, defaults: dict[str, Any]) -> Iterator[Item]:
        for count, record in enumerate(json_stream.each(self._files, self._prefix + name), 1):
            item = self._item(kind, defaults | record) if isinstance(record, dict) else None
            yield item or Skipped(kind, Reason.UNREADABLE, f"{name} #{count}")

    def _item(self, kind: Kind, record: dict[str, Any]) -> Item | None:
        if (given_id := loose.number(record.get("id"))) is None:
            return None
        if kind in LISTS:
            return twite_preferences.contact(kind, record, self._domain)
        key, created_ms = _key(record), loose.unix_ms(record.get("created_at"))
        if created_ms is None:
            return Skipped(kind, Reason.BAD_DATE, key)
        if kind != Kind.TWEETS:
            return Mark(kind, key, given_id, loose.number(record.get("author_id")) or 0, created_ms)
        if record.get("retweet_of"):
            return Skipped(kind, Reason.RETWEET, key)
        audience = _audience(record.get("visibility"))
        if not (key and audience):
            return None
        post = self._post(key, given_id, created_ms, audience, record)
        post.edited_ms = loose.unix_ms(record.get("edited_at")) or 0
        if post.edited_ms:
            post.versions = tuple(self._versions(post, loose.many(record.get("history"))))
        return post

    def _versions(self, post: Post, records: list[Any]) -> Iterator[Post]:
        for record in records[:MAX_EDITS]:
            if created_ms := loose.unix_ms(loose.at(record, "created_at")):
                options = [{"text": each} for each in loose.many(record.get("poll_options"))]
                poll = {"options": options, "expires_at": record["created_at"]}
                yield self._post(post.key, 0, created_ms, post.audience, record | {"poll": poll})

    def _post(
        self, key: str, rank: int, created_ms: int, audience: Audience, record: dict[str, Any]
    ) -> Post:
        listed = loose.many(record.get("media"))[:MAX_FILES]
        found = (self._file(each, media_prefix(key)) for each in listed)
        files = tuple(filter(None, found))
        post = Post(
            key=key,
            rank=rank,
            created_ms=created_ms,
            text=loose.text(record.get("text")),
            content_warning=loose.text(record.get("content_warning")),
            sensitive=loose.flag(record.get("sensitive")),
            reply_to=_key(record.get("reply_to")),
            quote_of=_key(record.get("quote_of")),
            reply_link=_link(record.get("reply_to")),
            quote_link=_link(record.get("quote_of")),
            continues=_key(record.get("continues")),
            audience=audience,
            quote_policy=_quote_policy(record.get("quote_policy")),
            language=_language(record.get("language")),
            metadata=_metadata(record),
            files=files,
            missing_files=len(listed) - len(files),
            mentions={
                loose.text(loose.at(mention, "text")).lower(): account_id
                for mention in loose.many(record.get("mentions"))[:100]
                if (account_id := loose.number(loose.at(mention, "user_id")))
            },
        )
        twite_polls.add_ended(post, record.get("poll"))
        return post

    def _profile(self, record: Any) -> Profile:
        pins = [loose.at(record, "pinned_tweet"), *loose.many(loose.at(record, "older_pins"))]
        tags = loose.many(loose.at(record, "featured_tags"))[:MAX_FEATURED_TAGS]
        return Profile(
            id=loose.number(loose.at(record, "id")) or 0,
            display_name=loose.text(loose.at(record, "display_name")),
            bio=loose.text(loose.at(record, "bio")),
            protected=loose.flag(loose.at(record, "protected")),
            fields=[
                (loose.text(loose.at(field, "name")), loose.text(loose.at(field, "value")))
                for field in loose.many(loose.at(record, "fields"))[:MAX_FIELDS]
            ],
            bot=loose.flag(loose.at(record, "bot")),
            metadata=_metadata(record),
            notification_policy=_policy(loose.at(record, "notification_policy")),
            discoverable=loose.at(record, "discoverable") is not False,
            pins=list(filter(None, map(_key, pins[:MAX_PINS]))),
            avatar=self._file(loose.at(record, "avatar"), "media/avatar"),
            header=self._file(loose.at(record, "header"), "media/header"),
            default_audience=_audience(loose.at(record, "default_visibility")) or Audience.PUBLIC,
            default_language=_language(loose.at(record, "default_language")),
            default_quote_policy=_quote_policy(loose.at(record, "default_quote_policy")),
            featured_tags=tuple(loose.text(each)[:MAX_TITLE] for each in tags),
            default_sensitive=loose.flag(loose.at(record, "default_sensitive")),
        )

    def _file(self, record: Any, prefix: str) -> File | None:
        name = loose.text(loose.at(record, "file"))
        if name.startswith(prefix) and self._prefix + name in self._files.members:
            focus = loose.focus(loose.at(record, "focus"))
            return File(name, loose.text(loose.at(record, "alt_text")), focus)
        return None


def _policy(record: Any) -> Policy:
    try:
        return msgspec.convert(record, Policy)
    except msgspec.ValidationError:
        return Policy()


def _key(record: Any) -> str:
    key = loose.text(loose.at(record, "key"))
    return key if _KEY.fullmatch(key) else ""


def _link(record: Any) -> str:
    """Only to another's tweet: one's own comes with the export, unless it has been deleted."""
    return "" if _key(record) else loose.link(loose.at(record, "url"))


def _audience(value: Any) -> Audience | None:
    return Audience(value) if value in list(Audience) else None


def _metadata(record: Any) -> str:
    try:
        return metadata.to_stored(loose.at(record, "metadata"))
    except ValueError:
        return ""


def _quote_policy(value: Any) -> QuotePolicy:
    """One that is unknown may be a later release's, and narrower than any of today's."""
    if value is None:
        return QuotePolicy.PUBLIC
    return QuotePolicy(value) if value in list(QuotePolicy) else QuotePolicy.NOBODY


def _language(value: Any) -> str:
    return languages.parse(loose.text(value)) or ""
