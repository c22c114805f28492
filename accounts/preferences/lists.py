"""Lists of accounts. Only its owner sees a list, and its members are not told."""

from collections.abc import Collection
from typing import Any

from django.db.models import Count, Q, QuerySet

from accounts import access
from accounts.cache import Profile, Viewer
from accounts.graph import relationships
from accounts.graph.lists import people
from accounts.preferences.models import List, ListMember
from accounts.preferences.writing import changing, check_count, checked_text
from blocklist import terms as blocklist
from core.errors import Code, Problem, invalid, not_found
from core.paging.bounds import Bounds, Page, page_of_ids

MAX_LISTS = 50
MAX_MEMBERS = 500  # A read of the list's timeline looks at each one's window.


def of(user_id: int) -> QuerySet[List]:
    """Oldest first, each with a `member_count`."""
    count = Count("members", filter=Q(members__target__is_active=True))
    return List.objects.filter(user_id=user_id).annotate(**{"member_count": count}).order_by("id")


def get(user_id: int, list_id: int) -> List:
    if found := of(user_id).filter(id=list_id).first():
        return found
    raise not_found("list")


def containing(user_id: int, member_id: int) -> QuerySet[List]:
    memberships = ListMember.objects.filter(list__user_id=user_id, target_id=member_id)
    return of(user_id).filter(id__in=memberships.values("list_id"))


def create(user_id: int, title: str, **options: Any) -> List:
    with changing(user_id):
        made = List.objects.create(user_id=user_id, title=_checked(title), **options)
        check_count(List.objects.filter(user_id=user_id), MAX_LISTS, "title", "lists")
        return get(user_id, made.id)


def edit(user_id: int, list_id: int, **changes: Any) -> List:
    if "title" in changes:
        changes["title"] = _checked(changes["title"])
    with changing(user_id, list_id):
        List.objects.filter(user_id=user_id, id=list_id).update(**changes)
        return get(user_id, list_id)


def delete(user_id: int, list_id: int) -> None:
    with changing(user_id, list_id):
        get(user_id, list_id).delete()


def members(viewer: Viewer, list_id: int, bounds: Bounds) -> Page[Profile, int]:
    return people(viewer, page_of_ids(get(viewer.id, list_id).members.all(), "target_id", bounds))


def add(
    user_id: int,
    list_id: int,
    member_ids: Collection[int],
    *,
    must_follow: bool = False,
    must_be_new: bool = False,
) -> None:
    """All or none. With `must_follow`, a request to follow is enough, and so is being the owner."""
    for member_id in member_ids:
        access.profile(member_id)
    with changing(user_id, list_id):
        found = get(user_id, list_id)
        for other in relationships.between(user_id, [i for i in member_ids if i != user_id]):
            if must_follow and not (other.following or other.requested):
                raise Problem(Code.NOT_FOUND, "Follow an account before you add it to a list.")
            if other.blocking or other.blocked_by:
                raise Problem(Code.BLOCKED, "One of you has blocked the other.")
        if must_be_new and found.members.filter(target_id__in=member_ids).exists():
            raise invalid("members", "One of these accounts is in the list already.")
        rows = [ListMember(list_id=list_id, target_id=each) for each in member_ids]
        ListMember.objects.bulk_create(rows, ignore_conflicts=True)
        check_count(found.members.all(), MAX_MEMBERS, "members", "accounts in a list")


def remove(user_id: int, list_id: int, member_ids: Collection[int]) -> None:
    with changing(user_id, list_id):
        get(user_id, list_id).members.filter(target_id__in=member_ids).delete()


def _checked(title: str) -> str:
    title = checked_text("title", title)
    blocklist.check(title=title)
    return title
