"""The handlers that keep windows complete."""

from msgspec.structs import replace

from accounts.events import Followed, FollowsAdded
from core.cache import generation
from core.cache.generation import Cache
from timelines import hashtags, queries, windows
from tweets.events import TweetEdited, TweetPosted

# The name of its subscription, by which its lag is measured.
TO_FOLLOWERS = "timelines.fanout.deliver_to_followers"


def deliver_to_author(event: TweetPosted) -> None:
    """The author's own home, their profile, and the windows that feeds merge in."""

    def deliver(cache: Cache) -> None:
        kinds = windows.home_key, windows.profile_key, windows.author_key
        windows.deliver(cache, [key(cache, event.author_id) for key in kinds], event.tweet_id)
        hashtags.deliver(cache, event.tags, event.tweet_id)

    if not event.is_mentioned_only:
        generation.update(deliver)


def deliver_to_tags(event: TweetEdited) -> None:
    """It stays in the windows of the hashtags that it has lost, where reads pass it over."""
    if event.tags:
        generation.update(lambda cache: hashtags.deliver(cache, event.tags, event.tweet_id))


def deliver_to_followers(event: TweetPosted) -> TweetPosted | None:
    """One page of followers. The rest go to the back of the queue, behind smaller fan-outs."""
    if event.is_merged or event.is_mentioned_only:
        return None
    followers, last_id = queries.followers_page(event.author_id, event.after_follow_id)

    def deliver(cache: Cache) -> None:
        windows.deliver(cache, (windows.home_key(cache, f) for f in followers), event.tweet_id)

    generation.update(deliver)
    return None if last_id is None else replace(event, after_follow_id=last_id)


def drop_home_window(event: Followed) -> None:
    """It lacks the new account's tweets. The next read builds another."""
    generation.update(lambda cache: cache.run([("DEL", windows.home_key(cache, event.source_id))]))


def drop_home_windows(event: FollowsAdded) -> None:
    followers = {source_id for source_id, _ in event.follows}
    generation.update(
        lambda cache: cache.run([("DEL", windows.home_key(cache, f)) for f in followers])
    )
