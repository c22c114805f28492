"""From what the services return to the shapes of the contract."""

from collections.abc import Sequence
from typing import Any

import msgspec

from accounts.cache import Profile, Viewer
from accounts.pictures import avatar_url, header_url
from accounts.preferences.models import Context
from api.v1 import shapes
from attachments.media import Media
from core import metadata
from core.cache import local
from core.paging.bounds import Page
from core.paging.cursors import PageQuery
from tweets import filter_contexts
from tweets.hydration import Gone, ShownTweet
from tweets.links import short_url
from tweets.polls.showing import ShownPoll

_NO_ENTITIES = shapes.Entities([], [], [], [])
_decode_entities = msgspec.json.Decoder(shapes.Entities).decode


def user(account: Profile) -> shapes.User:
    return shapes.User(
        id=str(account.id),
        username=account.username,
        display_name=account.display_name,
        bio=account.bio,
        fields=[shapes.ProfileField(*field) for field in account.fields],
        bot=account.bot,
        discoverable=account.discoverable,
        metadata=metadata.to_json(account.metadata),
        avatar_url=avatar_url(account),
        header_url=header_url(account),
        verified=account.verified,
        protected=account.protected,
        created_at=account.created_at,
        pinned_tweet_id=str(account.pins[0]) if account.pins else None,
        pinned_tweet_ids=list(map(str, account.pins)),
        follower_count=account.follower_count,
        following_count=account.following_count,
        tweet_count=account.tweet_count,
    )


def media(item: Media) -> shapes.Media:
    return shapes.Media(
        id=str(item.id),
        type=item.type,
        state=item.state,
        url=item.url,
        preview_url=item.preview_url,
        width=item.width,
        height=item.height,
        alt_text=item.alt_text,
        blurhash=item.blurhash or None,
        focus=shapes.Focus(*item.focus) if item.focus else None,
        error=item.error or msgspec.UNSET,
    )


def tweet(shown: ShownTweet) -> shapes.Tweet:
    own = shown.tweet
    counted = (shown.original or shown).tweet
    return shapes.Tweet(
        id=str(own.id),
        url=short_url(own.short_id),
        text=own.text,
        content_warning=own.content_warning or None,
        sensitive=own.sensitive,
        visibility=own.audience,
        quote_policy=own.quote_policy,
        language=own.language or None,
        imported=own.imported,
        created_at=own.created_at,
        edited_at=own.edited_at,
        author=user(shown.author),
        reply_to=str(own.reply_to.id) if own.reply_to else None,
        reply_to_user_id=str(own.reply_to.author_id) if own.reply_to else None,
        conversation_id=str(own.conversation_id),
        retweet_of=tweet(shown.original) if shown.original else None,
        quote_of=_quoted(shown),
        media=[media(each) for each in own.media] if own.media else [],
        poll=_poll(own.id, shown.poll) if shown.poll else None,
        metadata=metadata.to_json(own.metadata),
        entities=_decode_entities(own.entities) if own.entities else _NO_ENTITIES,
        like_count=counted.like_count,
        retweet_count=counted.retweet_count,
        reply_count=counted.reply_count,
        quote_count=counted.quote_count,
        liked=shown.liked,
        retweeted=shown.retweeted,
        bookmarked=shown.bookmarked,
        muted=shown.muted,
        filtered=[str(match.filter.id) for match in shown.filtered],
    )


def encoded(page: Sequence[ShownTweet]) -> list[Any]:
    """For a list of `shapes.Tweet`. Many readers get the same tweet, so it is encoded once."""
    return local.as_json("v1", page, tweet)


def tweet_or_gone(shown: ShownTweet | Gone) -> shapes.Tweet | shapes.Gone:
    if isinstance(shown, Gone):
        return shapes.Gone(id=str(shown.id), reply_to=None, unavailable=True)
    return tweet(shown)


def users(page: Page[Profile, Any], asked: PageQuery) -> shapes.UserList:
    return shapes.UserList([user(account) for account in page.items], asked.cursor_at(page.next))


def tweets(page: Page[ShownTweet, Any], asked: PageQuery) -> shapes.TweetList:
    return shapes.TweetList(encoded(page.items), asked.cursor_at(page.next))


def _poll(tweet_id: int, poll: ShownPoll) -> shapes.Poll:
    return shapes.Poll(
        id=str(tweet_id),
        options=[shapes.PollOption(option.text, option.votes) for option in poll.options],
        multiple=poll.multiple,
        expires_at=poll.expires_at,
        expired=poll.expired,
        voter_count=poll.voters,
        own_votes=list(poll.own_votes),
    )


def filtered(
    viewer: Viewer, context: Context, page: Page[ShownTweet, Any], asked: PageQuery
) -> shapes.TweetList:
    """As `tweets`, after the viewer's filters for this context."""
    shown = filter_contexts.apply(viewer, context, page.items)
    return shapes.TweetList(encoded(shown), asked.cursor_at(page.next))


def _quoted(shown: ShownTweet) -> shapes.Tweet | shapes.Gone | shapes.TweetId | None:
    if shown.quoted:
        return tweet_or_gone(shown.quoted)
    if shown.tweet.quotes and not shown.original:
        return shapes.TweetId(str(shown.tweet.quotes.id))
    return None
