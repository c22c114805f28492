"""Lists that never count their rows, and take no filter or order that they do not offer."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.contrib.admin.templatetags.admin_list import result_headers, results
from django.contrib.admin.views.main import PAGE_VAR, ChangeList
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, strip_tags
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst

from accounts import names
from idgen import MAX_ID

_MAX_OFFSET = 1_000_000


class KeysetChangeList(ChangeList):
    """Pages by id if the list is ordered by id. Otherwise, as for reports, pages by offset."""

    next_page: str | None = None
    first_page: str | None = None

    def get_ordering(self, request: HttpRequest, queryset: QuerySet[Any]) -> list[Any]:
        return list(self.model_admin.get_ordering(request))

    def get_results(self, request: HttpRequest) -> None:
        size, rows = self.list_per_page, self.queryset
        start = min(max(self.page_num, 0), MAX_ID) if PAGE_VAR in request.GET else None
        beyond = {"-id": "id__lt", "id": "id__gt"}.get(str(self.get_ordering(request, rows)[0]))
        if start is not None:
            rows = rows.filter(**{beyond: start}) if beyond else rows[min(start, _MAX_OFFSET) :]
            self.first_page = self.get_query_string()
        found = list(rows[: size + 1])
        self.result_list = found[:size]
        if len(found) > size:
            end = found[size - 1].pk if beyond else (start or 0) + size
            self.next_page = self.get_query_string({PAGE_VAR: end})
        self.result_count = len(self.result_list)
        self.full_result_count = None
        self.show_full_result_count = self.can_show_all = self.multi_page = False
        self.show_admin_actions = bool(found)

    def headers(self) -> list[dict[str, Any]]:
        return list(result_headers(self))

    def rows(self) -> list[list[SafeString]]:
        """Django's cells, each with its column's title, which a phone shows in place of a head."""
        titles = [capfirst(strip_tags(header["text"])) for header in self.headers()]
        return [list(map(_titled, titles, cells)) for cells in results(self)]


def _titled(title: str, cell: str) -> SafeString:
    return mark_safe(cell.replace(" ", format_html(' data-title="{}" ', title), 1))


def column(title: str, value: Callable[[Any], object]) -> Callable[[Any], Any]:
    """An entry of `list_display` that shows `value(row)`."""

    def show(row: Any) -> object:
        return value(row)

    show.__name__ = title.lower().replace(" ", "_")  # Django makes the CSS class from it.
    return admin.display(description=title)(show)


def choice(title: str, options: dict[str, Q], *, default: str = "All") -> type[admin.ListFilter]:
    """A filter with fixed options. `default` is chosen at first, and need not be one of them."""

    class Choice(admin.SimpleListFilter):
        parameter_name = title

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(label.lower(), label) for label in options if label != default]

        def choices(self, changelist: ChangeList) -> Any:
            first, *rest = super().choices(changelist)
            return [{**first, "display": default}, *rest]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            label = dict(self.lookup_choices).get(self.value() or "", default)
            return queryset.filter(options.get(str(label), Q()))

    Choice.title = title
    return Choice


def parse_id(typed: str) -> int | None:
    is_number = typed.isascii() and typed.isdigit() and len(typed) <= 19
    return int(typed) if is_number and int(typed) <= MAX_ID else None


def account_id_named(typed: str) -> int:
    """The id of the account that has or still holds this name, or 0, which none has."""
    return names.owner(typed.removeprefix("@")) or 0
