"""Restoring an export's profile. It fills in what is unset here, and overwrites nothing."""

from typing import Any

from msgspec.structs import asdict

from accounts import users
from accounts.cache import viewer_of
from accounts.models import MAX_BIO, MAX_DISPLAY_NAME, MAX_FIELD_LENGTH, MAX_FIELDS, User
from core.errors import Problem
from notifications import filtered, policy
from transfer import jobs
from transfer.imports import media, origins
from transfer.imports.report import Report
from transfer.models import Addition, Import, State
from transfer.readers.items import File, Kind, Loss, Profile, Reason, Source
from tweets import pins, profiles

_PICTURES = ("avatar", "header")
_LABELS = {"pins": "pinned_tweet_id"}  # As reports have always named it.


def protect(job: Import, profile: Profile) -> None:
    """Restore the privacy settings before any tweet is added. Undoing the import leaves them."""
    if profile.notification_policy != policy.Policy() == policy.of(job.user_id):
        with jobs.step(job):
            filtered.set_policy(job.user_id, **asdict(profile.notification_policy))
    if not profile.discoverable:
        with jobs.step(job):
            users.update(job.user_id, discoverable=False)
    if profile.protected and User.objects.filter(id=job.user_id, protected=False).exists():
        with jobs.step(job):
            users.update(job.user_id, protected=True)


def fields_to_fill(job: Import, profile: Profile, result: Report) -> dict[str, Any]:
    """The fields that the export has and the account lacks. The others are counted as skipped."""
    user = User.objects.get(id=job.user_id)
    limits = {name: getattr(profile, name) for name in ("default_audience", "default_quote_policy")}
    unset = {"display_name": user.username, **dict.fromkeys(limits, "public")}
    fields = [list(field) for field in profile.fields]
    whole = {"display_name": profile.display_name, "bio": profile.bio, "fields": fields}
    offered = {
        "display_name": profile.display_name[:MAX_DISPLAY_NAME],
        "bio": profile.bio[:MAX_BIO],
        "fields": [[part[:MAX_FIELD_LENGTH] for part in each] for each in fields[:MAX_FIELDS]],
        "featured_tags": list(profile.featured_tags),
        "bot": profile.bot,
        "metadata": profile.metadata,
        "pins": profile.pins,
        "avatar": profile.avatar,
        "header": profile.header,
        **{name: choice.value for name, choice in limits.items() if choice != unset[name]},
        "default_language": profile.default_language,
        "default_sensitive": profile.default_sensitive,
    }
    wanted = {}
    for field, value in offered.items():
        current = getattr(user, field)
        is_set = current and current != unset.get(field)
        if value and value != current:
            if is_set:
                result.skip(Kind.PROFILE, Reason.ALREADY_SET, [_LABELS.get(field, field)])
            elif not _is_allowed(field, value):
                result.skip(Kind.PROFILE, Reason.NOT_ALLOWED, [field])
            else:
                wanted[field] = value
                result.lose([Loss.SHORTENED] if value != whole.get(field, value) else [], field)
    return wanted


def restore_and_finish(job: Import, source: Source, profile: Profile) -> None:
    pictures = {
        field: media.store(job, source, value)
        for field, value in fields_to_fill(job, profile, Report()).items()
        if isinstance(value, File)
    }
    with jobs.step(job) as result:
        before = User.objects.locked(job.user_id)
        changes = fields_to_fill(job, profile, result)
        if keys := changes.pop("pins", None):
            found = origins.find(job.user_id, keys)
            if ids := pins.pinnable(job.user_id, [found[key].id for key in keys if key in found]):
                changes["pins"] = ids
            else:
                result.skip(Kind.PROFILE, Reason.NOT_FOUND, ["pinned_tweet_id"])
        for field in set(_PICTURES).intersection(changes):
            changes[field] = pictures.get(field)
            if changes[field] is None:
                result.skip(Kind.PROFILE, Reason.REFUSED, [field])
                del changes[field]
        _edit(job.user_id, changes)
        after = User.objects.get(id=job.user_id)
        for field in changes:
            what = [field, getattr(before, field), getattr(after, field)]
            Addition.objects.create(job=job, kind=Kind.PROFILE, what=what)
        result.add(Kind.PROFILE, len(changes))
        job.state = State.DONE


def revert(user_id: int, what: list[Any]) -> None:
    """Put a field back as it was before the import, unless its owner has changed it since."""
    field, before, after = what
    if getattr(User.objects.locked(user_id), field) != after:
        return
    if field in _PICTURES:
        _edit(user_id, {field: None})
    elif field == "pins":
        _edit(user_id, {field: []})
    else:  # Unchecked: it was blank, or the username, which may be on a block list by now.
        users.update(user_id, **{field: before})


def _is_allowed(field: str, value: object) -> bool:
    try:
        profiles.check(**{field: value})
    except Problem:
        return False
    return True


def _edit(user_id: int, changes: dict[str, Any]) -> None:
    named = {f"{f}_id" if f in _PICTURES else f: value for f, value in changes.items()}
    if "pins" in named:
        named["pinned_tweet_ids"] = named.pop("pins")
    if named:
        profiles.edit(viewer_of(user_id), **named)
