"""The table of `test_every_route`. Each module here has the `ROWS` of one API, and is found."""

from collections.abc import Callable
from dataclasses import dataclass

# In this order, so that the owner's delete comes last. Any ids in a route are the owner's.
CALLERS = ("stranger", "other", "blocked", "suspended", "owner")

# The statuses that each of them gets.
ALIKE = (200, 200, 200, 200, 200)  # Pays no heed to tokens.
PUBLIC = (200, 200, 200, 403, 200)
UNLESS_BLOCKED = (200, 200, 404, 403, 200)
SIGNED_IN = (401, 200, 200, 403, 200)
SIGNED_IN_UNLESS_BLOCKED = (401, 200, 404, 403, 200)
EVEN_SUSPENDED = (401, 200, 200, 200, 200)
OWNER_ONLY = (401, 404, 404, 403, 200)
# With `by_cookie`: reading a page, and sending its form.
MEMBERS_READ = (303, 200, 200, 303, 200)
MEMBERS_SEND = (403, 303, 303, 403, 303)


def answering(success, statuses):
    """The same statuses, for a route whose success is not a 200."""
    return tuple(success if status == 200 else status for status in statuses)


@dataclass(frozen=True)
class Row:
    """In `path` and `body`, `{name}` is an attribute of `World`; so is `<name>` in the route."""

    # "METHOD route", with the route as the URLconf spells it. ANY is for one that takes them all.
    call: str
    statuses: tuple[int, ...]
    # Sent as JSON, unless `as_form`. It may be a function of the world and the caller's name.
    body: dict | Callable | None = None
    path: str | None = None  # By default, the route.
    as_form: bool = False
    # Callers bring sessions instead of tokens, and the owner is a superuser.
    by_session: bool = False
    # Callers bring a member's cookie instead. The suspended one's has ended.
    by_cookie: bool = False

    @property
    def method(self):
        return self.call.partition(" ")[0]

    @property
    def route(self):
        return self.call.partition(" /")[2]
