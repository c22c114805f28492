"""The counts beside Notifications and Messages."""

from typing import NamedTuple

from accounts.cache import Viewer
from core import outages
from core.paging.bounds import Bounds
from notifications import inbox
from tweets.conversations import reading

MOST = 20


class Unread(NamedTuple):
    notifications: str = ""
    conversations: str = ""


def of(viewer: Viewer) -> Unread:
    try:
        notifications = len(inbox.unread(viewer, inbox.Selection(), most=MOST + 1))
        newest = reading.page(viewer, Bounds(limit=MOST + 1)).items
    except Exception as error:
        outages.as_problem(error)  # The page that tells of an outage has the navigation too.
        return Unread()
    return Unread(_label(notifications), _label(sum(each.unread for each in newest)))


def _label(count: int) -> str:
    return f"{MOST}+" if count > MOST else str(count or "")
