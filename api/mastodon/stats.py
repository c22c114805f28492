"""The size of the server, for apps to display. Exact while it is small, and never slow."""

from accounts.models import User
from core import tables
from tweets.store import stats

EXACT_UP_TO = 20_000


def accounts() -> int:
    return tables.count(User.objects.filter(is_active=True), EXACT_UP_TO)


def tweets() -> int:
    return stats.count(EXACT_UP_TO)


def active_accounts() -> int:
    """Those who have posted this month. On a busy server, a lower bound."""
    return stats.count_recent_authors(EXACT_UP_TO)
