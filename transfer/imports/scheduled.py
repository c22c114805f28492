"""Restoring scheduled tweets. They are held, as the exporter's account may publish them too."""

from collections.abc import Iterator
from itertools import islice

from accounts.cache import viewer_of
from attachments import removal, uploads
from core import releases
from core.errors import Problem, TransientError
from core.times import from_unix_us
from transfer import jobs
from transfer.imports import matching, media, origins
from transfer.imports.report import Report
from transfer.models import Addition, Import
from transfer.readers.items import Kind, Loss, Planned, Reason, Source
from tweets import drafts
from tweets.scheduling import schedule

HELD = "It was imported. Give it a time to have it published."


def add_all(job: Import, source: Source) -> Iterator[None]:
    """Each gets an `Addition`, of 0 if it is skipped, so that their number says where to resume."""
    done = Addition.objects.filter(job=job, kind=Kind.TWEETS).count()
    for planned in islice(source.scheduled(), done, schedule.MAX_KEPT):
        releases.require(2)  # Release 1 could not undo these.
        is_known = _is_known(job.user_id, planned)
        stored = [] if is_known else [media.store(job, source, f) for f in planned.post.files]
        with jobs.step(job) as result:
            if is_known:
                result.skip(Kind.TWEETS, Reason.ALREADY_HERE, [planned.post.key])
            added = 0 if is_known else _add(job.user_id, planned, stored, result)
            Addition.objects.create(job=job, kind=Kind.TWEETS, what=added)
        yield


def count_for_dry_run(job: Import, source: Source, result: Report) -> None:
    for planned in islice(source.scheduled(), schedule.MAX_KEPT):
        if _is_known(job.user_id, planned):
            result.skip(Kind.TWEETS, Reason.ALREADY_HERE, [planned.post.key])
        else:
            result.add(Kind.TWEETS, 1)
            result.add(Kind.MEDIA, len(planned.post.files))


def _is_known(user_id: int, planned: Planned) -> bool:
    moment = from_unix_us(1000 * planned.post.created_ms)
    return (
        schedule.kept_by(user_id)
        .filter(scheduled_at=moment, draft__text=planned.post.text)
        .exists()
    )


def _add(user_id: int, planned: Planned, stored: list[int | None], result: Report) -> int:
    post, upload_ids = planned.post, [each for each in stored if each]
    own = origins.find(user_id, [post.reply_to, post.quote_of])

    def link(key: str, exported_id: int | None) -> int | None:
        if key in own:
            return own[key].id
        return exported_id if planned.domain == matching.domain() else None

    draft = drafts.Draft(
        is_from_mastodon_app=True,  # It may have been, and that rule accepts the most.
        text=post.text,
        content_warning=post.content_warning[: drafts.MAX_CONTENT_WARNING],
        sensitive=post.sensitive,
        visibility=post.audience,
        quote_policy=post.quote_policy,
        language=post.language,
        metadata=post.metadata,
        media_ids=upload_ids,
        reply_to=link(post.reply_to, planned.reply_to_id),
        quote_of=link(post.quote_of, planned.quote_of_id),
        poll=planned.poll,
    )
    moment = from_unix_us(1000 * post.created_ms)
    try:
        added = schedule.add_held(viewer_of(user_id), draft, moment, HELD)
    except Problem as problem:
        if isinstance(problem, TransientError):
            raise
        removal.discard(uploads.owned_by(user_id).filter(id__in=upload_ids))
        result.skip(Kind.TWEETS, Reason.UNPOSTABLE, [post.key])
        return 0
    result.add(Kind.TWEETS, 1)
    result.lose([Loss.REPLY] if planned.reply_to_id and not draft.reply_to else [], post.key)
    result.lose([Loss.QUOTE] if planned.quote_of_id and not draft.quote_of else [], post.key)
    result.add(Kind.MEDIA, len(upload_ids))
    result.skip(Kind.MEDIA, Reason.REFUSED, [post.key], len(stored) - len(upload_ids))
    result.skip(Kind.MEDIA, Reason.MISSING, [post.key], post.missing_files)
    return added
