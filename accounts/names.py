"""Who may take which username."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models.functions import Now
from django.utils import timezone

from accounts.models import FormerName, User
from core.errors import Code, Problem, invalid

HELD_FOR = timedelta(days=90)
MOST_HELD = 5

# Names that could be mistaken for the server's staff. Case and underscores make no difference.
RESERVED = frozenset(
    {
        *("abuse", "admin", "administrator", "admins", "api", "everyone", "help", "helpdesk"),
        *("hostmaster", "me", "mod", "moderation", "moderator", "moderators", "mods", "noreply"),
        *("official", "postmaster", "root", "safety", "security", "staff", "support", "system"),
        *("twite", "twiteadmin", "twiteofficial", "twitesupport", "verified", "webmaster"),
    }
)


@contextmanager
def claiming(name: str, *, user_id: int | None = None) -> Iterator[None]:
    """A transaction that writes `name` to an account, and rolls back if the name is not free."""
    if name.lower().replace("_", "") in RESERVED:
        raise _taken("This name is reserved.")
    try:
        with transaction.atomic():
            yield
            # Checked after the write, which waits for a concurrent rename away from this name.
            held = FormerName.objects.filter(name=name.lower(), expires_at__gt=Now())
            if held.exclude(user_id=user_id or 0).exists():
                raise _taken("This name was in use until lately, and is not free yet.")
    except IntegrityError as error:
        if "user_unique_username" in str(error):
            raise _taken("This name is taken.") from None
        raise


def rename(user: User, name: str) -> None:
    """Rename a locked account. It loses `verified`, which applied to the old name."""
    account = User.objects.filter(id=user.id)
    if name.lower() == user.username.lower():
        account.update(username=name)
        return
    with claiming(name, user_id=user.id):
        account.update(username=name, verified=False)
        held = FormerName.objects.filter(user=user, expires_at__gt=Now())
        held.filter(name=name.lower()).delete()
        if held.count() >= MOST_HELD:
            detail = f"A name can be changed {MOST_HELD} times in {HELD_FOR.days} days."
            raise Problem(Code.RENAME_LIMIT, detail)
        FormerName(
            name=user.username.lower(), user=user, expires_at=timezone.now() + HELD_FOR
        ).save()


def owners(names: Collection[str], **only: bool) -> dict[str, int]:
    """Who has each name, or gave it up and still holds it: ids by name in lower case."""
    accounts = User.objects.named(*names).filter(**only).values_list("username", "id")
    found = {name.lower(): user_id for name, user_id in accounts}
    if rest := {name.lower() for name in names} - found.keys():
        held = FormerName.objects.filter(name__in=rest, expires_at__gt=Now())
        found.update(held.filter(user__in=User.objects.filter(**only)).values_list("name", "user"))
    return found


def owner(name: str) -> int | None:
    return owners([name]).get(name.lower())


def _taken(reason: str) -> Problem:
    return invalid("username", reason, code=Code.USERNAME_TAKEN)
