"""Importing follows, blocks and mutes, each by the same rules as if it were made by hand."""

from django.db.models import Q

from accounts.graph import edges
from accounts.models import Block, Edge, Follow, FollowRequest, Mute
from core.errors import Code, Problem
from transfer import jobs
from transfer.imports import staging
from transfer.models import Addition, Import
from transfer.readers.items import Kind, Reason

EDGES: dict[Kind, type[Edge]] = {Kind.FOLLOWS: Follow, Kind.BLOCKS: Block, Kind.MUTES: Mute}

_ADD = {Kind.FOLLOWS: edges.follow, Kind.BLOCKS: edges.block, Kind.MUTES: edges.mute}
_REASONS = {
    Code.BLOCKED: Reason.BLOCKED,
    Code.FOLLOW_LIMIT: Reason.FOLLOW_LIMIT,
    Code.MUTE_LIMIT: Reason.MUTE_LIMIT,
    Code.NOT_FOUND: Reason.NOT_FOUND,
}


def skip_existing(job: Import) -> None:
    tables: list[tuple[Kind, type[Edge]]] = [*EDGES.items(), (Kind.FOLLOWS, FollowRequest)]
    for kind, edge in tables:
        existing = edge.objects.filter(source_id=job.user_id).values("target_id")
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
            _ADD[kind](job.user_id, row.target_id)
        except Problem as refusal:
            if refusal.code not in _REASONS:
                raise
            result.skip(kind, _REASONS[refusal.code], [row.key])
        else:
            Addition.objects.create(job=job, kind=kind, what=row.target_id)
            result.add(kind)
        staging.cross_off(job, [row])
    return True
