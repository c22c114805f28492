from accounts.cache import refresh_user
from accounts.events import UserChanged
from accounts.models import User
from tests.jobs import drain

PATH = "/v1/notifications"


def listed(who, **query):
    """(type, actor, tweet id) of each as of now, checking that the unread count agrees."""
    pages = list(who.pages(PATH, **query))
    found = [each for page in pages for each in page["data"]]
    assert pages[0]["unread_count"] == sum(not each["read"] for each in found)
    return [
        (n["type"], n["actor"] and n["actor"]["username"], n["tweet"] and n["tweet"]["id"])
        for n in found
    ]


def delivered(who, **query):
    drain()
    return listed(who, **query)


def moderate(who, **fields):
    User.objects.filter(id=who.id).update(**fields)
    refresh_user(UserChanged(user_id=int(who.id)))
