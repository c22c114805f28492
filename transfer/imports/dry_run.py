"""A dry run: what an import that has been planned would add."""

import msgspec

from transfer import jobs
from transfer.imports import marks, preferences, profiles, report, scheduled, staging
from transfer.models import Import, State
from transfer.readers.items import LISTS, Kind, Reason, Source


def finish(job: Import, source: Source) -> None:
    result = report.of(job)
    for kind in (Kind.TWEETS, *LISTS, *preferences.ADD):
        result.add(kind, staging.waiting(job, kind).count())
    for item in staging.waiting(job, Kind.TWEETS).values_list("item", flat=True).iterator(500):
        post = staging.post_in(item)
        result.add(Kind.MEDIA, len(post.files))
        result.skip(Kind.MEDIA, Reason.MISSING, [post.key], post.missing_files)
    marks.count_for_dry_run(job, result)
    scheduled.count_for_dry_run(job, source, result)
    if source.profile:
        result.add(Kind.PROFILE, len(profiles.fields_to_fill(job, source.profile, result)))
    job.report = msgspec.to_builtins(result)
    with jobs.step(job):
        job.state, job.done = State.DONE, job.total or 0
