"""The admin's dashboard: counts of what is waiting, and charts of activity and lag."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.contrib.admin import AdminSite
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from accounts.mail import faults
from accounts.models import State, User
from moderation import staff, stats
from moderation.admin.decisions import moderator_of
from moderation.models import Appeal, Case, Outcome
from outbox import running

MOST_COUNTED = 1000
DAYS = 14
HOURS = 24
_HEIGHT = 60


class Tile(NamedTuple):
    label: str
    figure: str
    url: str


class Bar(NamedTuple):
    x: int
    y: float
    height: float
    label: str


class Chart(NamedTuple):
    title: str
    figure: str
    caption: str
    span: str
    peak: str
    bars: list[Bar]

    @property
    def width(self) -> int:
        return 10 * len(self.bars)


def page(site: AdminSite, request: HttpRequest) -> HttpResponse:
    context = {
        "title": "Overview",
        "stuck_mail": faults.stuck(),
        "tiles": _tiles(moderator_of(request)),
        "charts": _charts(),
    }
    return render(request, "moderation/front.html", site.each_context(request) | context)


def _tiles(moderator: User) -> list[Tile]:
    reported = Case.objects.filter(staff.may_act_filter(moderator, "account"), reporters__gt=0)
    appealed = Appeal.objects.filter(
        staff.may_act_filter(moderator, "notice__action__case__account"), state=Outcome.PENDING
    )
    applying = User.objects.filter(state=State.PENDING)
    tiles = [
        _tile("Open reports", reported, "moderation_case"),
        _tile("Open appeals", appealed, "moderation_appeal"),
        _tile("Sign-ups to approve", applying, "moderation_applicant"),
    ]
    if moderator.is_superuser:
        tiles.append(_tile("Parked jobs", running.parked(), "outbox_job"))
    return tiles


def _tile(label: str, rows: QuerySet[Any], url_name: str) -> Tile:
    count = rows.order_by().values("pk")[: MOST_COUNTED + 1].count()
    shown = f"{MOST_COUNTED:,}+" if count > MOST_COUNTED else f"{count:,}"
    return Tile(label, shown, reverse(f"admin:{url_name}_changelist"))


def _charts() -> list[Chart]:
    history = stats.history()
    hour = timezone.now().replace(minute=0, second=0, microsecond=0)
    hours = [hour - timedelta(hours=back) for back in reversed(range(HOURS))]
    days = [hour.replace(hour=0) - timedelta(days=back) for back in reversed(range(DAYS))]

    def by_hour(metric: str) -> dict[str, float]:
        return {f"{each:%a %H:%M}": history[metric].get(each, 0) for each in hours}

    def by_day(metric: str) -> dict[str, float]:
        return {f"{day:%-d %b}": sum(_of_day(history[metric], day)) for day in days}

    reports, sign_ups, tweets = by_day("reports"), by_day("sign-ups"), by_hour("tweets")
    return [
        _chart("Reports", reports, sum(reports.values()), f"in {DAYS} days"),
        _chart("Sign-ups", sign_ups, sum(sign_ups.values()), f"in {DAYS} days"),
        _chart("Tweets", tweets, sum(tweets.values()), f"in {HOURS} hours"),
        _chart(
            "Fan-out lag",
            by_hour("lag"),
            stats.fanout_lag(),
            "now, for a tweet to reach followers",
            write="{:,.1f} s".format,
        ),
    ]


def _of_day(values: Mapping[datetime, float], day: datetime) -> Iterable[float]:
    return (value for hour, value in values.items() if hour.date() == day.date())


def _chart(
    title: str,
    values: Mapping[str, float],
    figure: float,
    caption: str,
    write: Callable[[float], str] = "{:,.0f}".format,
) -> Chart:
    peak = max(values.values())
    bars = []
    for at, (when, value) in enumerate(values.items()):
        height = round(max(1, _HEIGHT * value / (peak or 1)), 1)
        bars.append(Bar(10 * at + 1, _HEIGHT - height, height, f"{when}: {write(value)}"))
    first, *_, last = values
    return Chart(title, write(figure), caption, f"{first} to {last}", write(peak), bars)
