"""Importing follows, blocks and mutes, each by the same rules as if it were made by hand."""

import msgspec
from django.db.models import Q

from accounts.graph import edges
from accounts.models import Block, Edge, Follow, FollowRequest, Mute
from accounts.preferences import expiry, follows
from core.errors import Code, Problem
from core.text import languages
from transfer import jobs
from transfer.imports import staging
from transfer.models import Addition, Import
from transfer.readers.items import Kind, Reason, Terms

EDGES: dict[Kind, type[Edge]] = {Kind.FOLLOWS: Follow, Kind.BLOCKS: Block, Kind.MUTES: Mute}

_REASONS = {
    Code.BLOCKED: Reason.BLOCKED,
    Code.FOLLOW_LIMIT: Reason.FOLLOW_LIMIT,
    Code.MUTE_LIMIT: Reason.MUTE_LIMIT,
    Code.NOT_FOUND: Reason.NOT_FOUND,
}
_decode = msgspec.msgpack.Decoder(Terms).decode


def skip_existing(job: Import) -> None:
    tables: list[tuple[Kind, type[Edge]]] = [*EDGES.items(), (Kind.FOLLOWS, FollowRequest)]
    for kind, edge in tables:
        in_force = expiry.unexpired() if edge is Mute else Q()
        existing = edge.objects.filter(in_force, source_id=job.user_id).values("target_id")
        staging.waiting(job, kind).filter(target_id__in=existing).update(skip=Reason.ALREADY_HERE)
    blocked = Block.objects.filter(source_id=job.user_id).values("target_id")
    blocking = Block.objects.filter(target_id=job.user_id).values("source_id")
    is_blocked = Q(target_id__in=blocked) | Q(target_id__in=blocking)
    staging.waiting(job, Kind.FOLLOWS).filter(is_blocked).update(skip=Reason.BLOCKED)


def add_next(job: Import, kind: Kind) -> bool:
    """One at a time: a transaction that held several pairs of accounts could deadlock."""
    row = staging.waiting(job, kind).first()
    if row is None or row.target_id is None:
        return False
    with jobs.step(job) as result:
        try:
            is_added = _add(
                kind, job.user_id, row.target_id, _decode(row.item) if row.item else Terms()
            )
        except Problem as refusal:
            if refusal.code not in _REASONS:
                raise
            result.skip(kind, _REASONS[refusal.code], [row.key])
        else:
            if is_added:
                Addition.objects.create(job=job, kind=kind, what=row.target_id)
                result.add(kind)
            else:
                result.skip(kind, Reason.EXPIRED, [row.key])
        staging.cross_off(job, [row])
    return True


def _add(kind: Kind, user_id: int, target_id: int, terms: Terms) -> bool:
    """False for a mute that has ended since it was exported."""
    if kind == Kind.FOLLOWS:
        known = list(filter(languages.parse, terms.languages))[: follows.MAX_LANGUAGES]
        edges.follow(
            user_id, target_id, retweets=terms.retweets, notify=terms.notify, languages=known
        )
    elif kind == Kind.BLOCKS:
        edges.block(user_id, target_id)
    elif expiry.has_passed(ends := expiry.at(terms.expires_ms)):
        return False
    else:
        edges.mute(user_id, target_id, expires_at=ends, notifications=terms.notifications)
    return True
