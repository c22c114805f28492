"""Adding staged tweets, oldest first and in bulk. They get no fan-out and notify nobody."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import outbox
from attachments import limits
from core import sql
from core.times import from_unix_us
from transfer import jobs
from transfer.events import HistoryChanged
from transfer.imports import content, links, media, staging, versions
from transfer.imports.origins import OwnTweet
from transfer.imports.past_ids import PastIds
from transfer.models import Import, Staged
from transfer.readers.items import Kind, Loss, Post, Reason, Source
from tweets import text
from tweets.store import rows
from tweets.store.content import Content

BATCH = 1000
BATCH_CHARACTERS = 500_000

_ORIGINS = "COPY transfer_origin (tweet_id, user_id, key, job_id) FROM STDIN"


class _Ready(NamedTuple):
    post: Post
    content: Content
    lost: list[Loss]


def add_next(job: Import, source: Source) -> bool:
    staged, posts = _next_batch(job)
    if not staged:
        return False
    last = posts[-1]
    stored = [media.store(job, source, file) for file in last.files]
    upload_ids = [upload_id for upload_id in stored if upload_id]
    by_name = dict(zip((file.name for file in last.files), stored, strict=True))
    removed = last.removed_files[: limits.MAX_IN_ALL_VERSIONS]
    by_name |= {file.name: media.store(job, source, file) for file in removed}
    earlier = links.earlier(job, posts)
    added = list(_prepare(job, source, posts, set(earlier), len(upload_ids)))
    with jobs.step(job) as result, rows.locked(job.user_id) as own:
        # Or Postgres checks each reply's parent by a plan that it cached while the table was small.
        sql.execute("SET LOCAL enable_seqscan = off")
        jobs.check_account(job)
        ids, linked_ids = _insert(job, own, added, earlier)
        if upload_ids:
            media.attach(upload_ids, ids[-1])
        for (post, _, lost), tweet_id in zip(added, ids, strict=True):
            result.lose(lost, post.key)
            if post.versions:
                versions.restore(post, tweet_id, by_name)
        outbox.emit(HistoryChanged(user_id=job.user_id, stale_tweet_ids=tuple(linked_ids)))
        result.add(Kind.TWEETS, len(ids))
        result.skip(Kind.TWEETS, Reason.EMPTY, [last.key], len(posts) - len(added))
        result.add(Kind.MEDIA, len(upload_ids))
        result.skip(Kind.MEDIA, Reason.REFUSED, [last.key], len(stored) - len(upload_ids))
        for post in posts:
            result.skip(Kind.MEDIA, Reason.MISSING, [post.key], post.missing_files)
        staging.cross_off(job, staged)
        job.unindexed = ids
    return True


def _next_batch(job: Import) -> tuple[list[Staged], list[Post]]:
    """A batch ends at the first tweet with files, so that a step converts few of them."""
    staged, posts, characters = [], [], 0
    for row in staging.waiting(job, Kind.TWEETS).only("reply_to", "item")[:BATCH]:
        post = staging.post_of(row)
        staged.append(row)
        posts.append(post)
        characters += sum(len(each.text) for each in (post, *post.versions))
        if post.files or post.removed_files or characters > BATCH_CHARACTERS:
            break
    return staged, posts


def _prepare(
    job: Import, source: Source, posts: Sequence[Post], known: set[str], files_stored: int
) -> Iterator[_Ready]:
    """All but a post that is left with neither text nor media. Each joins the `known` keys."""
    for post, mentioned in zip(posts, content.mentioned(job, source, posts), strict=True):
        if post.media_link and (post.missing_files or len(post.files) > files_stored):
            post.text = f"{post.text} {post.media_link}".lstrip()
        linked = links.of(post, known)
        body = text.normalize(linked.text)
        if not text.is_blank(body) or (post.files and files_stored) or post.poll or linked.quote_of:
            known.add(post.key)
            post.reply_to, post.quote_of = linked.reply_to, linked.quote_of
            lost = [*linked.lost, *content.losses(post, mentioned)]
            yield _Ready(post, content.of(post, body, mentioned), lost)


def _insert(
    job: Import, own: rows.AuthorRows, ready: Sequence[_Ready], earlier: Mapping[str, OwnTweet]
) -> tuple[list[int], set[int]]:
    """Returns the ids of the new tweets, and of the tweets that they answer or quote."""
    posts = [each.post for each in ready]
    while True:
        known, tweets = dict(earlier), []
        ids = PastIds(post.created_ms for post in posts)
        for post, stored, _ in ready:
            parent, quoted = known.get(post.reply_to), known.get(post.quote_of)
            tweet_id = ids.draw(post.created_ms, above=parent.id if parent else 0)
            conversation_id = parent.conversation_id if parent else tweet_id
            known[post.key] = OwnTweet(tweet_id, conversation_id)
            linked = rows.Links(
                tweet_id, parent and parent.id, quoted and quoted.id, audience=post.audience.value
            )
            posted_at = from_unix_us(post.created_ms * 1000)
            edited_at = from_unix_us(post.edited_ms * 1000) if post.edited_ms else None
            policy = post.quote_policy.value
            tweets.append(
                rows.ImportedTweet(linked, posted_at, conversation_id, stored, edited_at, policy)
            )
        with contextlib.suppress(rows.IdTaken):
            linked_ids = own.insert_imported(tweets)
            break
    sql.copy(_ORIGINS, ((known[post.key].id, job.user_id, post.key, job.id) for post in posts))
    return [tweet.links.id for tweet in tweets], linked_ids
