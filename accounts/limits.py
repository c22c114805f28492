"""Rate limits on actions, shared by the APIs and the pages. docs/limits.md lists them."""

import time

from django.conf import settings

from accounts.cache import Viewer
from core.ratelimit.rates import Allowance, RateLimit
from core.ratelimit.tallies import DurableLimit, OverLimit

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

NEW_FOR_SECONDS = DAY


class ActionLimit:
    """A rate for each account, and a lower one for new accounts. They share one count."""

    def __init__(self, what: str, *, limit: int, if_new: int, seconds: int) -> None:
        self.what = what
        self._usual = RateLimit(what, limit=limit, seconds=seconds)
        self._new = RateLimit(what, limit=if_new, seconds=seconds)

    def of(self, viewer: Viewer) -> RateLimit:
        return self._new if time.time() - viewer.joined < NEW_FOR_SECONDS else self._usual


def enforce(limit: RateLimit, caller: str | int, what: str) -> Allowance | None:
    """Count one use, and refuse it if it is over the limit. None if rate limits are off."""
    allowance = limit.spend(caller) if settings.RATE_LIMITS else None
    if allowance and allowance.exceeded:
        raise OverLimit(allowance, what, limit.seconds)
    return allowance


# A view takes one of these with `limited = {"POST": POSTING}`.
POSTING = ActionLimit("posts", limit=300, if_new=100, seconds=HOUR)
FOLLOWING = ActionLimit("follows", limit=1000, if_new=200, seconds=DAY)
UPLOADING = ActionLimit("uploads", limit=120, if_new=40, seconds=HOUR)

# By address, for what people open in a browser.
PAGES = RateLimit("pages", limit=300, seconds=MINUTE)
FORMS = RateLimit("forms", limit=60, seconds=MINUTE)
# By account, for both, once someone has signed in.
MEMBER_PAGES = RateLimit("member pages", limit=600, seconds=MINUTE)

# The services spend these themselves.
SIGN_UPS = DurableLimit("sign-ups from one address", 30, HOUR)
APPS = DurableLimit("app registrations from one address", 60, HOUR)
APP_TOKENS = DurableLimit("tokens for apps from one address", 120, HOUR)
RESETS = DurableLimit("reset requests from one address", 20, HOUR)
RESET_MAILS = DurableLimit("reset requests for one e-mail address", 5, HOUR)
CONFIRMATION_MAILS = DurableLimit("confirmations for one e-mail address", 5, HOUR)
EMAIL_CHANGES = DurableLimit("changes of e-mail address", 5, HOUR)
FAILURES_BY_ADDRESS = DurableLimit("failed sign-ins from one address", 30, 15 * MINUTE)
FAILURES_BY_PAIR = DurableLimit("failed sign-ins to one account from one address", 10, 15 * MINUTE)
FAILURES_BY_ACCOUNT = DurableLimit("failed sign-ins to one account", 30, 15 * MINUTE)
WRONG_PASSWORDS = DurableLimit("wrong passwords", 10, 15 * MINUTE)
