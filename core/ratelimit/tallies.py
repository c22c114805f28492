"""Limits that are counted in Postgres, so that they hold across processes with Redis down."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings
from django.db.models.functions import Least
from django.utils.crypto import salted_hmac

from core import sql
from core.errors import Code, Problem
from core.models import Tally
from core.ratelimit.rates import Allowance

_COUNT = """
    INSERT INTO accounts_tally AS tally (key, used, expires_at)
    VALUES (%(key)s, 1, now() + make_interval(secs => %(seconds)s))
    ON CONFLICT (key) DO UPDATE SET
        used = CASE WHEN tally.expires_at > now() THEN least(tally.used, %(limit)s) + 1 ELSE 1 END,
        expires_at = CASE WHEN tally.expires_at > now() THEN tally.expires_at
                          ELSE excluded.expires_at END
    RETURNING used, extract(epoch FROM expires_at - now())::float
"""


class OverLimit(Problem):
    """A refusal that knows which limit it is, for the headers of the answer."""

    def __init__(self, allowance: Allowance, what: str, seconds: int) -> None:
        detail = f"The limit is {allowance.limit:,} {what} in {seconds:,} seconds."
        super().__init__(Code.RATE_LIMITED, detail, retry_after=allowance.retry_after)
        self.allowance = allowance


@dataclass(frozen=True, slots=True)
class DurableLimit:
    """At most `limit` in the `seconds` after the first. Spend outside any transaction."""

    what: str
    limit: int
    seconds: int

    def spend(self, *caller: object) -> None:
        if not settings.RATE_LIMITS:
            return
        (row,) = sql.rows(
            _COUNT, key=key(self.what, *caller), limit=self.limit, seconds=self.seconds
        )
        allowance = Allowance(self.limit, *row)
        if allowance.exceeded:
            raise OverLimit(allowance, self.what, self.seconds)

    @contextmanager
    def attempt(self, *caller: object) -> Iterator[None]:
        """Count a block only if it raises. It is paid for first, so guesses cannot race ahead."""
        self.spend(*caller)
        yield
        if settings.RATE_LIMITS:
            mine = Tally.objects.filter(key=key(self.what, *caller), used__gt=0)
            mine.update(used=Least("used", self.limit) - 1)

    def clear(self, *caller: object) -> None:
        Tally.objects.filter(key=key(self.what, *caller)).delete()


def key(*parts: object) -> str:
    # Keyed, because callers are addresses and names, and people type passwords for names.
    # The salt is part of every stored key, so it keeps its first name.
    return salted_hmac("accounts.tallies", repr(parts), algorithm="sha256").hexdigest()
