"""What is stored of an imported post, or of one of its earlier versions."""

from collections.abc import Mapping, Sequence

from django.conf import settings

from attachments.limits import MAX_ALT_TEXT
from transfer.models import Import
from transfer.readers.items import Loss, Post, Source
from tweets import drafts, text
from tweets.links import own_hosts
from tweets.polls import definition as polls
from tweets.store.content import Content


def of(post: Post, body: str, mentioned: Mapping[str, int]) -> Content:
    """`body` is its normalized text, and `mentioned` the accounts to link to, by name."""
    warning = post.content_warning[: _max_warning()]
    return Content(
        text=body,
        entities=drafts.entities_of(text.extract(body, own_hosts()), mentioned),
        content_warning=text.normalize(warning),
        sensitive=post.sensitive,
        language=post.language,
        metadata=post.metadata,
        poll=polls.to_stored(post.poll) if post.poll else None,
    )


def mentioned(job: Import, source: Source, posts: Sequence[Post]) -> list[dict[str, int]]:
    """For each post. A name is linked if it still has the same id, or is the exporter's new one."""
    named = drafts.active_ids_by_name([name for post in posts for name in post.mentions])
    moved = {source.profile.id: job.user_id} if source.profile else {}
    return [
        {
            name: named[name]
            for name, old_id in post.mentions.items()
            if named.get(name) in (old_id, moved.get(old_id, old_id))
        }
        for post in posts
    ]


def losses(post: Post, mentioned: Mapping[str, int]) -> list[Loss]:
    """All but those of its links to other tweets."""
    is_cut = len(post.content_warning) > _max_warning() or any(
        len(file.alt_text) > MAX_ALT_TEXT for file in post.files
    )
    found = {Loss.MENTION: len(mentioned) < len(post.mentions), Loss.SHORTENED: is_cut}
    return [*post.lost, *(loss for loss, applies in found.items() if applies)]


def _max_warning() -> int:
    return text.max_code_points(settings.MAX_TWEET_LENGTH)
