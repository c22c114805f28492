"""From what the services return to Mastodon's entities."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import Any

import msgspec
from django.conf import settings

from accounts.audiences import QuotePolicy
from accounts.cache import Profile, Viewer
from accounts.graph import relationships
from accounts.pictures import avatar_url, default_avatar_url, default_header_url, header_url
from api.mastodon import audiences, entities, filter_entities
from attachments import files
from attachments.media import Media
from core.cache import local
from core.times import rfc3339
from idgen import Snowflake
from tweets.html import Span, as_html, line_as_html, profile_url, spans_in, spans_of, tag_url
from tweets.hydration import Gone, ShownTweet
from tweets.links import short_url, tweet_url
from tweets.visibility import audience_of, may_quote, may_share

PREVIEW_SIDE = 680  # As in the converter, which the web server does not import.
GREY = "00Eyb["  # The blurhash of a video that has no poster yet.

_encode = msgspec.json.Encoder().encode


def account(profile: Profile) -> entities.Account:
    url, avatar, header = profile_url(profile.username), avatar_url(profile), header_url(profile)
    return entities.Account(
        id=str(profile.id),
        username=profile.username,
        acct=profile.username,
        display_name=profile.display_name,
        note=_note(profile.bio),
        url=url,
        uri=url,
        avatar=avatar,
        avatar_static=avatar,
        header=header,
        header_static=header,
        locked=profile.protected,
        bot=profile.bot,
        discoverable=profile.discoverable,
        fields=[entities.Field(name, line_as_html(value)) for name, value in profile.fields],
        created_at=profile.created_at,
        statuses_count=profile.tweet_count,
        followers_count=profile.follower_count,
        following_count=profile.following_count,
    )


def accounts(profiles: Sequence[Profile]) -> list[entities.Account]:
    return [account(profile) for profile in profiles]


def relationship(found: relationships.Relationship) -> entities.Relationship:
    return entities.Relationship(
        id=str(found.other_id),
        following=found.following,
        showing_reblogs=found.retweets,
        followed_by=found.followed_by,
        requested=found.requested,
        requested_by=found.requested_by,
        blocking=found.blocking,
        blocked_by=found.blocked_by,
        muting=found.muting,
        muting_notifications=found.muting_notifications,
        muting_expires_at=rfc3339(found.mute_expires_at) if found.mute_expires_at else None,
        notifying=found.notify,
        languages=found.languages,
        note=found.note,
    )


def attachment(media: Media) -> entities.MediaAttachment:
    """Apps crash on a null URL, so a video that is still processing gets its future URLs."""
    original = _size(media.width, media.height)
    if media.type == "video":
        original["duration"] = (media.duration_ms or 0) / 1000
    scale = min(1, PREVIEW_SIDE / max(media.width, media.height))
    small = _size(*(max(1, round(side * scale)) for side in (media.width, media.height)))
    focus = {"focus": media.focus._asdict()} if media.focus else {}
    return entities.MediaAttachment(
        id=str(media.id),
        type="video" if media.type == "video" else "image",  # A "gifv" would have to be an MP4.
        url=files.url(media.file),
        preview_url=files.url(media.preview),
        description=media.alt_text or None,
        meta={"original": original, "small": small} | focus,
        blurhash=media.blurhash or GREY,
    )


def statuses(viewer: Viewer, tweets: Sequence[ShownTweet]) -> list[Any]:
    """Many readers get the same status, so it is encoded once. It differs only for a few."""

    def seen_as(shown: ShownTweet) -> tuple[int, ...]:
        inner = shown.original or shown
        quoted = inner.quoted if isinstance(inner.quoted, ShownTweet) else inner
        is_muted = quoted.author.id in viewer.muting and viewer.mutes(quoted.author.id)
        if inner.tweet.quote_policy == "followers" or quoted.tweet.quote_policy == "followers":
            follows = viewer.following
            return viewer.id, is_muted, inner.author.id in follows, quoted.author.id in follows
        if viewer.id in (shown.author.id, inner.author.id, quoted.author.id):
            return viewer.id, is_muted
        return -1 if viewer.id else 0, is_muted  # Any other account, or none.

    keys = [(shown, seen_as(shown)) for shown in tweets]
    return local.as_json("mastodon", keys, lambda key: status(viewer, key[0]))


def status(viewer: Viewer, shown: ShownTweet) -> entities.Status:
    tweet, author, original = shown.tweet, shown.author, shown.original
    counted, parent = original.tweet if original else tweet, tweet.reply_to
    spans = spans_of(tweet.entities)
    content = as_html(tweet.text, spans)
    account_json, account_url = _presented(author)
    return entities.Status(
        id=str(tweet.id),
        uri=short_url(tweet.short_id),
        url=f"{account_url}/{tweet.id}",  # Apps know a status's address by this shape.
        created_at=tweet.created_at,
        edited_at=tweet.edited_at,
        account=account_json,
        content=content + _quotation(shown.quoted) if shown.quoted else content,
        visibility=audiences.NAMES[audience_of(tweet, author)],
        language=tweet.language or None,
        sensitive=tweet.sensitive or bool(tweet.content_warning),
        spoiler_text=tweet.content_warning,
        in_reply_to_id=str(parent.id) if parent else None,
        in_reply_to_account_id=str(parent.author_id) if parent else None,
        reblog=status(viewer, original) if original else None,
        media_attachments=_attachments(tweet.media) if tweet.media else (),
        mentions=_mentions(spans.mentions) if spans.mentions else (),
        tags=_tags(spans.hashtags) if spans.hashtags else (),
        reblogs_count=counted.retweet_count,
        favourites_count=counted.like_count,
        replies_count=counted.reply_count,
        quotes_count=counted.quote_count,
        quote=_quote(viewer, shown) if tweet.quotes and not original else None,
        quote_approval=_quote_approval(viewer, original or shown),
        favourited=shown.liked,
        reblogged=shown.retweeted,
        bookmarked=shown.bookmarked,
        muted=shown.muted,
        filtered=[filter_entities.result(match, counted.id) for match in shown.filtered],
        poll=poll(viewer, shown) if shown.poll else None,
        pinned=tweet.id in author.pins and author.id == viewer.id,
    )


def poll(viewer: Viewer, shown: ShownTweet) -> entities.Poll | None:
    if (found := shown.poll) is None:
        return None
    return entities.Poll(
        id=str(shown.tweet.id),
        expires_at=found.expires_at,
        expired=found.expired,
        multiple=found.multiple,
        votes_count=found.votes,
        voters_count=found.voters,
        options=[entities.PollOption(option.text, option.votes) for option in found.options],
        # For its author too, who cannot vote: apps then show the results.
        voted=bool(found.own_votes) or shown.author.id == viewer.id,
        own_votes=found.own_votes,
    )


def blank_status(tweet_id: int, author: Profile | None = None) -> entities.Status:
    """The answer to an undo on a hidden tweet. Apps need a status; this tells only its id."""
    url, created_at = tweet_url(tweet_id), rfc3339(Snowflake.from_int(tweet_id).time)
    fields: dict[str, Any] = {
        **dict.fromkeys(("content", "spoiler_text"), ""),
        **dict.fromkeys(("in_reply_to_id", "in_reply_to_account_id", "reblog")),
        **dict.fromkeys(("media_attachments", "mentions", "tags"), ()),
        **dict.fromkeys(("reblogs_count", "favourites_count", "replies_count"), 0),
        **dict.fromkeys(("sensitive", "favourited", "reblogged", "bookmarked", "pinned"), False),
        "account": account(author) if author else _nobody(created_at),
    }
    return entities.Status(
        id=str(tweet_id), uri=url, url=url, created_at=created_at, visibility="private", **fields
    )


def _nobody(created_at: str) -> entities.Account:
    """Stands in for a hidden author. No account has this id or this name."""
    fields: dict[str, Any] = {
        **dict.fromkeys(("username", "acct", "display_name"), "[unavailable]"),
        **dict.fromkeys(("url", "uri"), settings.BASE_URL),
        **dict.fromkeys(("avatar", "avatar_static"), default_avatar_url()),
        **dict.fromkeys(("header", "header_static"), default_header_url()),
        **dict.fromkeys(("statuses_count", "followers_count", "following_count"), 0),
    }
    return entities.Account(id="0", note="", locked=True, created_at=created_at, **fields)


@lru_cache(maxsize=8192)  # By the whole profile, so it cannot go stale.
def _presented(profile: Profile) -> tuple[msgspec.Raw, str]:
    entity = account(profile)
    return msgspec.Raw(_encode(entity)), entity.url


@lru_cache(maxsize=8192)  # Counts change far more often than a bio.
def _note(bio: str) -> str:
    return as_html(bio, spans_in(bio))


def _quote(viewer: Viewer, shown: ShownTweet) -> entities.Quote | entities.ShallowQuote | None:
    link, quoted = shown.tweet.quotes, shown.quoted
    if isinstance(quoted, Gone):
        state = "deleted" if quoted.is_deleted else "unauthorized"
        return entities.Quote("revoked" if quoted.is_revoked else state, None)
    if quoted:
        state = "muted_account" if viewer.mutes(quoted.author.id) else "accepted"
        return entities.Quote(state, status(viewer, quoted))
    return entities.ShallowQuote("accepted", str(link.id)) if link else None


def _quote_approval(viewer: Viewer, shown: ShownTweet) -> entities.QuoteApproval:
    tweet, author = shown.tweet, shown.author
    has_takers = may_share(tweet, author) and tweet.quote_policy != QuotePolicy.NOBODY
    return entities.QuoteApproval(
        automatic=(tweet.quote_policy,) if has_takers else (),
        current_user="automatic" if may_quote(viewer, tweet, author) else "denied",
    )


def _quotation(quoted: ShownTweet | Gone) -> str:
    """For apps that know nothing of quotes. The others remove a paragraph of this class."""
    if isinstance(quoted, Gone):
        return '<p class="quote-inline">RE: a tweet that is unavailable</p>'
    tweet, name = quoted.tweet, escape(quoted.author.username)
    url = escape(f"{profile_url(quoted.author.username)}/{tweet.id}")
    if tweet.content_warning:
        body = as_html(f"Content warning: {tweet.content_warning}")
    else:
        body = as_html(tweet.text, tweet.entities)
    lines = body.replace("<p>", "<br />").replace("</p>", "")
    return f'<p class="quote-inline">RE: <a href="{url}">{url}</a><br />@{name}:{lines}</p>'


def _attachments(media: Sequence[Media]) -> list[entities.MediaAttachment]:
    return [attachment(each) for each in media if each.state != "failed"]


def _mentions(spans: Sequence[Span]) -> list[entities.Mention]:
    names = {span.user_id: span.text for span in spans}
    return [entities.Mention(id_, name, name, profile_url(name)) for id_, name in names.items()]


def _tags(spans: Sequence[Span]) -> list[entities.Tag]:
    names = {span.text.lower(): span.text for span in spans}
    return [entities.Tag(name, tag_url(written)) for name, written in names.items()]


def _size(width: int, height: int) -> dict[str, Any]:
    return {"width": width, "height": height, "size": f"{width}x{height}", "aspect": width / height}
