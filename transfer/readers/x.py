"""The tweets of an archive from X."""

import math
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename, splitext
from typing import IO, Any

from core.text import languages
from notifications.policy import Policy
from transfer.readers import json_stream, loose, x_text
from transfer.readers.container import Container
from transfer.readers.items import (
    MAX_FILES,
    File,
    Item,
    Kind,
    Loss,
    Post,
    Profile,
    Reason,
    Skipped,
    Source,
)
from transfer.readers.x_layout import Layout

# Not deleted_tweets, whatever the file has been renamed to.
VARIABLE = r"(window\.)?YTD\.tweets?\.part\d+|Grailbird\.data\.tweets_\w+"
# X's codes for a tweet in no language, such as one of only pictures or hashtags.
_NO_LANGUAGE = ("und", "zxx", "art", "qam", "qct", "qht", "qme", "qst")
_RENAMED_LANGUAGES = {"in": "id", "iw": "he"}
# Nothing else of a profile on X is imported.
_PROTECTED = Profile(
    id=0,
    display_name="",
    bio="",
    protected=True,
    fields=[],
    bot=False,
    notification_policy=Policy(),
    discoverable=True,
    pins=[],
    avatar=None,
    header=None,
)


class XArchive(Source):
    def __init__(self, files: Container, layout: Layout) -> None:
        super().__init__(format="x", fingerprint=files.fingerprint(layout.tweets))
        self._files, self._layout = files, layout
        if _ends_protected(self._records(layout.protection)):
            self.profile = _PROTECTED

    def open(self, name: str) -> IO[bytes]:
        return self._files.open(name)

    def items(self) -> Iterator[Item]:
        self.warnings = []
        notes = x_text.Notes(self._records(self._layout.notes))
        circle = set()
        for record in self._records(self._layout.circle):
            circle.add(tweet_id := _id(_unwrapped(record)))
            yield Skipped(Kind.TWEETS, Reason.CIRCLE, _key(tweet_id))
        for name in self._layout.tweets:
            count = 0
            for count, record in enumerate(json_stream.each(self._files, name, VARIABLE), 1):
                tweet = _unwrapped(record)
                if (tweet_id := _id(tweet)) is None:
                    yield Skipped(Kind.TWEETS, Reason.UNREADABLE, f"{basename(name)} #{count}")
                elif tweet_id not in circle:
                    yield self._post(tweet_id, tweet, notes)
            if (expected := self._layout.expected.get(name, count)) != count:
                self.warnings.append(
                    f"manifest.js counts {expected:,} tweets in {basename(name)},"
                    f" which has {count:,}."
                )
        self.left_behind = {
            Loss.LONG_POST: notes.unmatched,
            Loss.COMMUNITY_POST: sum(1 for _ in self._records(self._layout.community)),
        }

    def _records(self, names: Sequence[str]) -> Iterator[Any]:
        for name in names:
            yield from json_stream.each(self._files, name)

    def _post(self, tweet_id: int, tweet: dict[str, Any], notes: x_text.Notes) -> Post | Skipped:
        key = _key(tweet_id)
        written = x_text.unescape(loose.text(tweet.get("full_text") or tweet.get("text")))
        if _is_for_circle(tweet):
            return Skipped(Kind.TWEETS, Reason.CIRCLE, key)
        if written.startswith("RT @") or tweet.get("retweeted_status"):
            return Skipped(Kind.TWEETS, Reason.RETWEET, key)
        if (created_ms := loose.unix_ms(tweet.get("created_at"))) is None:
            return Skipped(Kind.TWEETS, Reason.BAD_DATE, key)
        media = loose.many(
            loose.at(tweet, "extended_entities", "media") or loose.at(tweet, "entities", "media")
        )[:MAX_FILES]
        media_links = x_text.links(media)
        targets = x_text.links(loose.many(loose.at(tweet, "entities", "urls")))
        whole = notes.whole(written, created_ms)
        text = x_text.expand(whole or written, targets | dict.fromkeys(media_links, "")).strip()
        own = {tweet_id, _first_version(tweet)}  # A tweet that was cut links to itself.
        links = [
            link
            for code, link in targets.items()
            if code not in media_links and x_text.tweet_id_in(link) not in own - {None}
        ]
        # X shows the last of the tweets that one links to as its quote.
        quote_link = next(filter(x_text.tweet_id_in, reversed(links)), "")
        # A long post's own text lacks the link to what it quotes.
        absent = [link for link in links if link not in text and (whole or link == quote_link)]
        files = _files(media, self._layout.media.get(tweet_id, []))
        return Post(
            key=key,
            rank=tweet_id,
            created_ms=created_ms,
            text=" ".join([text, *absent]).lstrip(),
            sensitive=loose.flag(tweet.get("possibly_sensitive")),
            reply_to=_key(_id(tweet, "in_reply_to_status_id")),
            quote_of=_key(x_text.tweet_id_in(quote_link)),
            quote_link=quote_link,
            language=_language(loose.text(tweet.get("lang"))),
            version_of=_key(_first_version(tweet)),
            files=files,
            missing_files=max(0, len(media) - len(files)),
            media_link=next(iter(media_links.values()), ""),
        )


def _ends_protected(history: Iterable[Any]) -> bool:
    """A change with no date is read in whichever way keeps the tweets private."""
    protected, opened = -math.inf, 0
    for record in history:
        change = loose.at(record, "protectedHistory") or record
        action = loose.text(loose.at(change, "action")).lower()
        at = loose.unix_ms(loose.at(change, "protectedAt"))
        if action == "protect":
            protected = max(protected, at or math.inf)
        elif action == "unprotect":
            opened = max(opened, at or 0)
    return protected >= opened


def _unwrapped(record: Any) -> dict[str, Any]:
    tweet = loose.at(record, "tweet") or record
    return tweet if isinstance(tweet, dict) else {}


def _id(tweet: dict[str, Any], field: str = "id") -> int | None:
    # Some archives round `id` to a double, so prefer `id_str`.
    return loose.number(tweet.get(f"{field}_str"), tweet.get(field))


def _key(tweet_id: int | None) -> str:
    return "" if tweet_id is None else f"x:{tweet_id}"


def _language(code: str) -> str:
    return "" if code in _NO_LANGUAGE else languages.parse(_RENAMED_LANGUAGES.get(code, code)) or ""


def _is_for_circle(tweet: dict[str, Any]) -> bool:
    audience = tweet.get("trusted_friends_info") or tweet.get("trusted_friends_info_result")
    return bool(audience) or "trusted_friends" in str(tweet.get("limited_actions"))


def _first_version(tweet: dict[str, Any]) -> int | None:
    """None for a tweet that was never edited."""
    if edit := loose.at(tweet, "edit_info", "edit"):
        versions = loose.many(loose.at(edit, "editControlInitial", "editTweetIds"))
        return loose.number(loose.at(edit, "initialTweetId"), *versions[:1])
    versions = loose.many(loose.at(tweet, "edit_info", "initial", "editTweetIds"))
    return loose.number(versions[0]) if len(versions) > 1 else None


def _files(media: list[Any], names: list[str]) -> tuple[File, ...]:
    """The files that begin with a tweet's id, in the order in which it shows them."""
    if not media:
        return tuple(File(name) for name in names[:MAX_FILES])
    spare = names[: 10 * MAX_FILES]
    chosen: dict[int, str] = {}
    # By name first. A video's file has a name of its own, so it takes one of those left over.
    for must_match in (True, False):
        for position, entity in enumerate(media):
            is_video = loose.at(entity, "type") in ("video", "animated_gif")
            fitting = [name for name in spare if name.lower().endswith(".mp4") == is_video]
            if must_match:
                stems = _stems(entity)
                fitting = [name for name in fitting if _stem(name).partition("-")[2] in stems]
            elif not loose.at(entity, "video_info") and len(media) == 1:
                fitting = fitting or spare  # `entities` calls even a video a photo.
            if fitting and position not in chosen:
                chosen[position] = fitting[0]
                spare.remove(fitting[0])
    return tuple(File(name, _alt_text(media[at])) for at, name in sorted(chosen.items()))


def _stems(entity: Any) -> set[str]:
    variants = loose.many(loose.at(entity, "video_info", "variants"))
    urls = [loose.at(entity, "media_url_https"), loose.at(entity, "media_url")]
    return {_stem(loose.text(url)) for url in urls + [loose.at(v, "url") for v in variants]}


def _stem(url: str) -> str:
    return splitext(basename(url.partition("?")[0]))[0]


def _alt_text(entity: Any) -> str:
    return loose.text(loose.at(entity, "ext_alt_text") or loose.at(entity, "alt_text"))
