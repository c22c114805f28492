"""The report queue, accounts and tweets: three lists that lead to the same page and actions."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.html import format_html

from accounts.cache import ANONYMOUS
from accounts.models import State, User
from idgen import base62
from moderation import actions, cases, clearing, evidence, staff, subjects
from moderation.admin import context, labels
from moderation.admin.base import BaseAdmin
from moderation.admin.decisions import Decision, Submission, calling, moderator_of, still_in_force
from moderation.admin.listing import account_id_named, choice, column, parse_id
from moderation.models import Case, Evidence, Kind, Reason
from search import people, results
from tweets.models import Tweet
from tweets.store import for_staff, lookups

T = TypeVar("T")

_EXPLANATIONS = {
    Kind.DISMISS: "Nothing is wrong. Those who reported it are told; its author is not.",
    Kind.WARN: "Only send the reason.",
    Kind.MARK_SENSITIVE: "Apps cover the tweet's media until it is tapped.",
    Kind.TAKE_DOWN: "Hide the tweet and its media from everyone.",
    Kind.LIMIT: "Keep the account out of search, public timelines and strangers' notifications. "
    "Its new follows need approval.",
    Kind.SUSPEND: "Hide the account and all it has posted, and lock it out.",
    Kind.VERIFY: "Give the account a badge.",
    Kind.CLEAR_AVATAR: "Remove the profile picture, and nothing else.",
    Kind.CLEAR_HEADER: "Remove the header picture, and nothing else.",
    Kind.CLEAR_BIO: "Empty the bio, and nothing else.",
}
_OPEN = Q(reporters__gt=0)
_BY_REASON = {str(each.label): _OPEN & Q(reasons__contains=[each.value]) for each in Reason}
_NO_TEXT = "(A tweet without text)"
_FOUND = 100


def _act(
    kind: Kind,
    target: Callable[[T], tuple[int, int | None]],
    applies_to: Callable[[T], bool] = lambda row: True,
) -> Decision[T]:
    """`target` gives a row's account and tweet."""

    def run(given: Submission, rows: list[T]) -> None:
        case, *others = (cases.about(*target(row)) for row in rows)
        actions.take(given.moderator, case, kind, given.reason, lasts=given.lasts, also=others)

    return Decision(
        kind.value,
        str(kind.label),
        _EXPLANATIONS[kind],
        run,
        # Ten tweets by one spammer make one suspension, which one undo lifts.
        group_by=lambda row: target(row)[0] if kind in actions.FOR_ACCOUNTS else target(row),
        applies_to=applies_to,
        is_timed=kind == Kind.SUSPEND,
    )


def _lift(kind: Kind, what: str, applies_to: Callable[[User], bool]) -> Decision[User]:
    def run(given: Submission, rows: list[User]) -> None:
        actions.lift(given.moderator, rows[0].id, kind, given.reason)

    return Decision(
        f"lift_{kind}",
        f"Lift the {what}",
        f"Undo every {what} that holds.",
        run,
        applies_to=applies_to,
        caveat=lambda user: still_in_force(Case(account=user)),
    )


def _clearings(
    target: Callable[[T], tuple[int, int | None]], account_of: Callable[[T], User | None]
) -> list[Decision[T]]:
    """`account_of` gives None for a row that is about a tweet."""

    def decision(kind: Kind, part: str) -> Decision[T]:
        return _act(kind, target, lambda row: bool(getattr(account_of(row), part, "")))

    return [decision(kind, part) for kind, part in clearing.PARTS.items()]


def _of_case(case: Case) -> tuple[int, int | None]:
    return case.account_id, case.tweet_id


def _of_account(user: User) -> tuple[int, int | None]:
    return user.id, None


def _has_account(case: Case) -> bool:
    return case.account.state != State.DELETED


def _reported(case: Any) -> str:
    seen = case.seen or {}
    if case.tweet_id:
        return labels.excerpt(seen.get("text") or _NO_TEXT)
    return format_html("{} {}", labels.tags("Profile"), labels.excerpt(seen.get("bio", "")))


def _profile(display_name: str, bio: str) -> str:
    return f"{display_name}\n{bio}".strip()


class Queue(BaseAdmin[Case]):
    title = "Reports"
    section = "Waiting for you"
    introduction = "One row for each tweet or account, the most reported first."
    when_empty = "No report is waiting."
    page_template = "moderation/target.html"
    is_queue = True
    ordering = ["-reporters", "waiting_since", "id"]
    list_display = [
        column("Reported", _reported),
        column("Account", lambda case: labels.account(case.account)),
        column("Reasons", lambda case: labels.tags(*(Reason(r).label for r in case.reasons))),
        column("Reporters", lambda case: case.reporters),
        column("Waiting", lambda case: labels.age(case.waiting_since)),
    ]
    list_filter = [
        choice("reason", {"All": _OPEN, **_BY_REASON}),
        choice("target", {"Tweets": ~Q(tweet=None), "Accounts": Q(tweet=None)}),
    ]
    search_help_text = "A username."
    decisions = [
        _act(Kind.DISMISS, _of_case, lambda case: case.reporters > 0),
        _act(Kind.WARN, _of_case, _has_account),
        _act(Kind.MARK_SENSITIVE, _of_case, lambda c: bool(c.tweet_id) and _has_account(c)),
        _act(Kind.TAKE_DOWN, _of_case, lambda case: bool(case.tweet_id)),
        *_clearings(_of_case, lambda case: None if case.tweet_id else case.account),
        _act(Kind.LIMIT, _of_case, _has_account),
        _act(Kind.SUSPEND, _of_case, _has_account),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Case]:
        """Reports on staff are for superusers, so that no moderator sees who reported them."""
        newest = Evidence.objects.filter(case=OuterRef("id")).order_by("-created_at")
        allowed = Case.objects.filter(staff.may_act_filter(moderator_of(request), "account"))
        return allowed.select_related("account").annotate(
            seen=Subquery(newest.values("content")[:1])
        )

    def search(self, rows: QuerySet[Case], typed: str) -> QuerySet[Case]:
        return rows.filter(account_id=account_id_named(typed))

    def describe(self, row: Case) -> str:
        return labels.target(row)

    def text_of(self, row: Any) -> str:
        seen = row.seen or {}
        if row.tweet_id:
            return subjects.in_words(seen) or _NO_TEXT
        return _profile(seen.get("display_name", ""), seen.get("bio", ""))

    def page_context(self, request: HttpRequest, row: Case) -> dict[str, Any]:
        return context.of(moderator_of(request), row.account, row.tweet_id)


class Accounts(BaseAdmin[User]):
    title = "Accounts"
    section = "Community"
    page_template = "moderation/target.html"
    list_display = [
        column("Account", lambda user: f"@{user.username}"),
        "display_name",
        column("Standing", labels.standing),
        "tweet_count",
        "follower_count",
        column("Joined", lambda user: user.created_at),
    ]
    list_filter = [
        choice(
            "standing",
            {
                "All": ~Q(state=State.DELETED),
                "Suspended": Q(state=State.SUSPENDED),
                "Limited": Q(limited=True),
                "Verified": Q(verified=True),
                "Staff": Q(is_staff=True),
                "Deleted": Q(state=State.DELETED),
            },
        )
    ]
    search_help_text = "A name or an id. A suspended or limited account needs its whole username."
    decisions = [
        _lift(Kind.SUSPEND, "suspension", lambda user: user.state == State.SUSPENDED),
        _lift(Kind.LIMIT, "limit", lambda user: user.limited and user.state in actions.ADMITTED),
        *(
            _act(kind, _of_account, lambda user: user.state in actions.ADMITTED)
            for kind in actions.FOR_ACCOUNTS
        ),
        *_clearings(_of_account, lambda user: user),
        calling(
            lambda by, user, reason: staff.appoint(by, user.id, reason),
            "Appoint as moderator",
            "Let the account sign in here.",
            applies_to=lambda user: user.is_active and not user.is_staff,
            for_superusers=True,
        ),
        calling(
            lambda by, user, reason: staff.remove(by, user.id, reason),
            "Remove as moderator",
            "Sign the account out of here, for good.",
            applies_to=lambda user: user.is_staff and not user.is_superuser,
            for_superusers=True,
        ),
    ]

    def search(self, rows: QuerySet[User], typed: str) -> QuerySet[User]:
        similar = [each.id for each in people.find(ANONYMOUS, typed, _FOUND).items]
        return rows.filter(id__in=[account_id_named(typed), parse_id(typed) or 0, *similar])

    def describe(self, row: User) -> str:
        return f"@{row.username}"

    def text_of(self, row: User) -> str:
        return _profile(row.display_name, row.bio)

    def page_context(self, request: HttpRequest, row: User) -> dict[str, Any]:
        return context.of(moderator_of(request), row, None)


class Tweets(BaseAdmin[Tweet]):
    title = "Tweets"
    section = "Community"
    page_template = "moderation/target.html"
    list_display = [
        column("Tweet", lambda tweet: labels.excerpt(tweet.text or _NO_TEXT)),
        column("Author", lambda tweet: labels.account(tweet.author)),
        column("State", labels.state),
        column("Posted", lambda tweet: tweet.created_at),
    ]
    list_filter = [choice("state", for_staff.STATES)]
    search_help_text = (
        "A tweet's link or id; @username for all of an account's; or words, for the newest 100 "
        "public tweets that have them."
    )
    decisions = [
        _act(kind, lambda tweet: (tweet.author_id, tweet.id), lambda tweet: not tweet.deleted_at)
        for kind in (Kind.WARN, Kind.MARK_SENSITIVE, Kind.TAKE_DOWN, Kind.LIMIT, Kind.SUSPEND)
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tweet]:
        return for_staff.originals(cases.reported_tweet_ids())

    def search(self, rows: QuerySet[Tweet], typed: str) -> QuerySet[Tweet]:
        if typed.startswith("@") and " " not in typed:
            return lookups.newest_by(rows, account_id_named(typed))
        if tweet_id := parse_id(typed) or _linked_id(typed):
            return for_staff.with_ids(rows, [tweet_id])
        found = results.latest(ANONYMOUS, typed, _FOUND).items
        return for_staff.with_ids(rows, [each.tweet.id for each in found])

    def describe(self, row: Tweet) -> str:
        return f"A tweet by @{row.author.username}"

    def text_of(self, row: Tweet) -> str:
        return subjects.in_words(evidence.words(row)) or _NO_TEXT

    def page_context(self, request: HttpRequest, row: Tweet) -> dict[str, Any]:
        return context.of(moderator_of(request), row.author, row.id)


def _linked_id(typed: str) -> int | None:
    _, is_link, short_id = typed.partition("?")[0].rstrip("/").rpartition("/t/")
    return base62.parse(short_id) if is_link else None
