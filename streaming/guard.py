"""Noticing revoked and expired tokens, suspensions and new filters, on idle streams too."""

import contextlib
import math
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from accounts.preferences.cache import load_filters
from core import sql
from core.cache import changes, generation
from core.cache.generation import Cache
from core.cache.redis import RedisDown
from core.errors import Code, Problem
from streaming.streams import Registry, Stream

# Without the change log, every stream is checked this often.
SWEEP_SECONDS = 0.4

_STANDING = """
    SELECT token.id, is_active, preferences_version
    FROM accounts_token token JOIN accounts_user account ON account.id = token.user_id
    WHERE token.id = ANY(%(ids)s::bigint[])
"""


@dataclass
class Findings:
    ended: dict[Stream, Problem] = field(default_factory=dict)
    with_new_filters: list[Stream] = field(default_factory=list)


class Guard:
    """The change log says which streams to look at, and Postgres how they stand."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._cache: Cache | None = None
        self._position = 0
        self._sweep_due = 0.0
        self._next_expiry = math.inf  # In Unix seconds.
        self._suspects: set[Stream] = set()  # Kept until Postgres has answered for them.
        self.last_write = 0.0  # When the log last moved, or could not tell.

    def watch(self, stream: Stream) -> None:
        self._suspects.add(stream)  # Its token may have been revoked since it was admitted.
        self._next_expiry = min(self._next_expiry, _expiry_of(stream))

    def check(self) -> Findings:
        self._read_log()
        suspects = [each for each in self._suspects if each in self._registry]
        findings = _examine(suspects) if suspects else Findings()
        self._suspects.clear()
        if (now := time.time()) >= self._next_expiry:
            expiries = {each: _expiry_of(each) for each in self._registry.all()}
            reason = Problem(Code.INVALID_TOKEN, "The access token has expired.")
            findings.ended |= {stream: reason for stream, at in expiries.items() if at <= now}
            self._next_expiry = min((at for at in expiries.values() if at > now), default=math.inf)
        return findings

    def _read_log(self) -> None:
        cache, reply = generation.for_reading(), None
        if cache != self._cache:
            self._cache, self._position = cache, 0
        if cache and cache.is_logged:
            with contextlib.suppress(RedisDown):
                (reply,) = cache.run([changes.read(cache, self._position)])
        now = time.monotonic()
        if reply is None:
            self._position, self.last_write = 0, now
            if now >= self._sweep_due:
                self._sweep_due = now + SWEEP_SECONDS
                self._suspects.update(self._registry.all())
            return
        self._position, is_complete, names = reply
        if not is_complete:
            self.last_write = now
            self._suspects.update(self._registry.all())
        elif names:
            self.last_write = now
            self._suspect_named([name.decode().partition(":") for name in names])

    def _suspect_named(self, names: list[tuple[str, str, str]]) -> None:
        for user_id in [int(key) for kind, _, key in names if kind == "viewer"]:
            self._suspects.update(self._registry.by_user.get(user_id, ()))
        if digests := {key for kind, _, key in names if kind == "grant"}:
            self._suspects.update(
                [each for each in self._registry.all() if each.token_digest in digests]
            )


def _expiry_of(stream: Stream) -> float:
    return at.timestamp() if (at := stream.grant.expires_at) else math.inf


def _examine(streams: Collection[Stream]) -> Findings:
    findings, versions = Findings(), {}
    rows = sql.named(_STANDING, ids={each.grant.token_id for each in streams})
    standing = {row.id: row for row in rows}
    for stream in streams:
        row = standing.get(stream.grant.token_id)
        if row is None:
            findings.ended[stream] = Problem(Code.INVALID_TOKEN, "The access token was revoked.")
        elif not row.is_active:
            detail = "The account was suspended or deleted."
            findings.ended[stream] = Problem(Code.ACCOUNT_SUSPENDED, detail)
        elif row.preferences_version != stream.preferences_version:
            filters = load_filters(stream.user_id) if row.preferences_version else []
            versions[stream] = row.preferences_version, hash(tuple(filters))
    for stream, (version, filters_hash) in versions.items():  # Only now that no query can fail.
        if stream.preferences_version is not None and filters_hash != stream.filters_hash:
            findings.with_new_filters.append(stream)
        stream.preferences_version, stream.filters_hash = version, filters_hash
    return findings
