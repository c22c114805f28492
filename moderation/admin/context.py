"""The template context of the page about a tweet or an account, in a fixed number of queries."""

from dataclasses import dataclass
from typing import Any

from accounts.models import User
from attachments import uses
from attachments.models import Attachment
from moderation import cases, staff
from moderation.admin import labels
from moderation.models import Action, Case, Evidence, Report
from tweets.cache import TWEETS
from tweets.models import Tweet
from tweets.store import for_staff, reply_tree

NEARBY = 10  # How many ancestors, replies or newest tweets are shown.
LISTED = 50  # How many reports, pieces of evidence and earlier actions.


@dataclass(frozen=True, slots=True)
class Card:
    """A tweet as it is stored, whoever it is hidden from."""

    tweet: Tweet
    author: str
    state: str
    media: list[Attachment]
    role: str


def of(moderator: User, account: User, tweet_id: int | None) -> dict[str, Any]:
    shown = {
        "account": account,
        "standing": labels.standing(account),
        "tweet_id": tweet_id,
        "cards": _cards(_thread(tweet_id) if tweet_id else _newest(account)),
        "may_act": staff.may_act_on(moderator, account),
    }
    return shown | _case_history(account, tweet_id) if shown["may_act"] else shown


def _case_history(account: User, tweet_id: int | None) -> dict[str, Any]:
    of_account = Case.objects.filter(account=account)
    case = of_account.filter(tweet=tweet_id).first()
    case_id = case.id if case else 0
    reports = Report.objects.filter(case=case_id).select_related("reporter", "settled_by")
    history = Action.objects.filter(case__account=account).select_related("moderator", "case")
    return {
        "case": case,
        "reports": list(reports.order_by("-id")[:LISTED]),
        "evidence": list(Evidence.objects.filter(case=case_id).order_by("-created_at")[:LISTED]),
        "history": list(history.order_by("-id")[:LISTED]),
        "has_other_reports": of_account.filter(reporters__gt=0).exclude(id=case_id).exists(),
    }


def _thread(tweet_id: int) -> list[tuple[int, str]]:
    focus = TWEETS.get(tweet_id)
    assert focus
    replies = for_staff.first_reply_ids(tweet_id, NEARBY, cases.reported_tweet_ids())
    return [
        *((node.id, "ancestor") for node in reply_tree.ancestors(focus, NEARBY)),
        (tweet_id, "focus"),
        *([(focus.quotes.id, "quoted")] if focus.quotes else []),
        *((each, "reply") for each in replies),
    ]


def _newest(account: User) -> list[tuple[int, str]]:
    ids = for_staff.newest_ids(account.id, NEARBY, cases.reported_tweet_ids())
    return [(each, "own") for each in ids]


def _cards(roles: list[tuple[int, str]]) -> list[Card]:
    ids = [tweet_id for tweet_id, _ in roles]
    tweets = for_staff.originals(cases.reported_tweet_ids()).in_bulk(ids)
    media = uses.by_tweet(tweets)
    return [
        Card(tweets[i], labels.account(tweets[i].author), labels.state(tweets[i]), media[i], role)
        for i, role in roles
        if i in tweets
    ]
