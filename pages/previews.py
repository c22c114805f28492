"""Link previews (Open Graph). They cannot be collapsed, so they omit what a warning covers."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.conf import settings

from accounts import pictures
from accounts.cache import Profile
from tweets.html import profile_url, tag_url
from tweets.hydration import ShownTweet
from tweets.links import tweet_url
from tweets.visibility import is_for_everyone, may_crawl


@dataclass(frozen=True, slots=True)
class Preview:
    title: str
    description: str
    url: str
    type: str = "website"
    image: str | None = None
    image_alt: str = ""
    is_large: bool = False
    # Whether search engines are welcome.
    is_indexed: bool = True
    feed_url: str | None = None
    oembed_url: str | None = None


def of_tweet(shown: ShownTweet) -> Preview:
    tweet, warning = shown.tweet, shown.tweet.content_warning
    media = () if warning or tweet.sensitive else tweet.media
    picture = next((each for each in media if each.preview_url), None)
    oembed = f"{settings.BASE_URL}/api/oembed?{urlencode({'url': tweet_url(tweet.id)})}"
    return Preview(
        title=_name(shown.author),
        description=f"Content warning: {warning}" if warning else tweet.text,
        url=tweet_url(tweet.id),
        type="article",
        image=picture.preview_url if picture else pictures.avatar_url(shown.author),
        image_alt=picture.alt_text if picture else "",
        is_large=picture is not None,
        is_indexed=may_crawl(shown.author, tweet),
        oembed_url=oembed if is_for_everyone(tweet, shown.author) else None,
    )


def of_profile(account: Profile) -> Preview:
    return Preview(
        title=_name(account),
        description=account.bio,
        url=profile_url(account.username),
        type="profile",
        image=pictures.avatar_url(account),
        is_indexed=may_crawl(account) and account.discoverable,
        feed_url=None if account.protected else f"{profile_url(account.username)}.rss",
    )


def of_tag(name: str) -> Preview:
    url = tag_url(name.lower())
    return Preview(f"#{name}", f"Public tweets tagged #{name}.", url, feed_url=f"{url}.rss")


def _name(account: Profile) -> str:
    return f"{account.display_name or account.username} (@{account.username})"
