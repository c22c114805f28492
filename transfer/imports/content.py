"""What is stored of an imported post, or of one of its earlier versions."""

from collections.abc import Mapping

from django.conf import settings

from transfer.readers.items import Post
from tweets import drafts, text
from tweets.links import own_hosts
from tweets.polls import definition as polls
from tweets.store.content import Content


def of(post: Post, body: str, mentioned: Mapping[str, int]) -> Content:
    """`body` is its normalized text, and `mentioned` the accounts to link to, by name."""
    warning = post.content_warning[: text.max_code_points(settings.MAX_TWEET_LENGTH)]
    return Content(
        text=body,
        entities=drafts.entities_of(text.extract(body, own_hosts()), mentioned),
        content_warning=text.normalize(warning),
        sensitive=post.sensitive,
        language=post.language,
        poll=polls.to_stored(post.poll) if post.poll else None,
    )
