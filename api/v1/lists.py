from collections.abc import Callable
from typing import Annotated

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework.request import Request

from accounts.preferences import lists, models
from accounts.preferences.writing import MAX_TITLE
from api.http import parsing
from api.http.fields import Choice, Flag, Text
from api.http.forms import Form
from api.http.paging import page_request
from api.http.responses import json, no_content
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.bounds import page_of_rows
from core.paging.cursors import Kind


class List(Struct):
    id: shapes.Id
    title: str
    member_count: int
    replies_policy: Annotated[str, Meta(extra_json_schema={"enum": models.RepliesPolicy.values})]
    exclusive: bool


class ListList(Struct):
    data: list[List]
    next_cursor: shapes.NextCursor


class NewList(Form):
    title = Text(max_length=MAX_TITLE)
    replies_policy = Choice(
        models.RepliesPolicy.values,
        required=False,
        help_text="Show members' replies to those you follow, to members (the default) or to none.",
    )
    exclusive = Flag(required=False, help_text="Leave its members out of your home.")


class ListEdit(NewList):
    title = Text(max_length=MAX_TITLE, required=False)


class Lists(View):
    @operation("list_lists", "Your lists", ListList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.PREFERENCES.format("lists"))
        page = page_of_rows(lists.of(self.viewer.id), asked.bounds())
        return json(ListList([_present(each) for each in page.items], asked.cursor_at(page.next)))

    @operation("create_list", "Make a list, for your eyes only", List, takes=NewList, status=201)
    def post(self, request: Request) -> HttpResponse:
        return json(_present(lists.create(self.viewer.id, **parsing.body(request, NewList))), 201)


class OneList(View):
    @operation("get_list", "A list of yours", List)
    def get(self, request: Request, list_id: int) -> HttpResponse:
        return json(_present(lists.get(self.viewer.id, list_id)))

    @operation("edit_list", "Change a list", List, takes=ListEdit)
    def patch(self, request: Request, list_id: int) -> HttpResponse:
        changes = parsing.body(request, ListEdit)
        return json(_present(lists.edit(self.viewer.id, list_id, **changes)))

    @operation("delete_list", "Delete a list", None)
    def delete(self, request: Request, list_id: int) -> HttpResponse:
        lists.delete(self.viewer.id, list_id)
        return no_content()


class Members(View):
    @operation("list_members", "Who is in a list", shapes.UserList)
    def get(self, request: Request, list_id: int) -> HttpResponse:
        asked = page_request(request, Kind.PREFERENCES.format("members"))
        return json(present.users(lists.members(self.viewer, list_id, asked.bounds()), asked))


def _changing(
    action: Callable[[int, int, list[int]], None], name: str, summary: str
) -> Callable[..., HttpResponse]:
    @operation(name, summary, List)
    def handler(view: View, request: Request, list_id: int, user_id: int) -> HttpResponse:
        action(view.viewer.id, list_id, [user_id])
        return json(_present(lists.get(view.viewer.id, list_id)))

    return handler


class Member(View):
    post = _changing(lists.add, "add_member", "Add an account to a list, followed or not")
    delete = _changing(lists.remove, "remove_member", "Take an account out of a list")


def _present(row: models.List) -> List:
    return List(str(row.id), row.title, row.member_count, row.replies_policy, row.exclusive)
