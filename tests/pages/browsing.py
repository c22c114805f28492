"""A browser without scripts: it keeps cookies, follows redirects and sends forms as they are."""

from html.parser import HTMLParser
from urllib.parse import urljoin

import django.test
from django.conf import settings

from accounts.auth import browsers
from accounts.models import User


def give_cookie(client, person):
    key = browsers.sign_in(User.objects.get(id=person.id), name="A test")
    client.cookies[settings.MEMBER_COOKIE_NAME] = key


class Forms(HTMLParser):
    """Each form's action, the values that it would send, and its buttons by their text."""

    def __init__(self, html):
        super().__init__()
        self.all, self._form, self._open = [], None, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self._form = {"action": attrs.get("action", ""), "fields": [], "buttons": []}
            self.all.append(self._form)
        elif self._form is None:
            return
        elif tag == "input" and "name" in attrs and attrs.get("type") != "file":
            if attrs.get("type") not in ("checkbox", "radio") or "checked" in attrs:
                self._form["fields"].append([attrs["name"], attrs.get("value", "on")])
                if "value" not in attrs and "checked" not in attrs:
                    self._form["fields"][-1][1] = ""
        elif tag == "select":
            self._form["fields"].append([attrs["name"], None])
        elif tag == "option" and ("selected" in attrs or self._form["fields"][-1][1] is None):
            self._form["fields"][-1][1] = attrs["value"]
        elif tag == "textarea":
            self._form["fields"].append(field := [attrs["name"], ""])
            self._open = field
        elif tag == "button":
            self._form["buttons"].append(button := [attrs, ""])
            self._open = button

    def handle_data(self, data):
        if self._open:
            self._open[1] += data if self._open[1] else data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("textarea", "button"):
            self._open = None
        elif tag == "form":
            self._form = None


class Browser(django.test.Client):
    def __init__(self, person=None, **defaults):
        super().__init__(enforce_csrf_checks=True, **defaults)
        if person:
            give_cookie(self, person)

    def twin(self):
        """The same browser, as it is before the answer to a request has changed its cookies."""
        twin = Browser()
        twin.cookies.load({name: each.value for name, each in self.cookies.items()})
        return twin

    def open(self, path, status=200):
        page = self.get(path, follow=True, headers={"Accept": "text/html"})
        assert page.status_code == status, page.text
        return page

    def filled(self, page, button, **typed):
        """The address and the fields of the first form with a button whose text starts so."""
        for form in Forms(page.text).all:
            for attrs, text in form["buttons"]:
                if text.strip().startswith(button):
                    fields = {}
                    for name, value in form["fields"]:
                        fields.setdefault(name, []).append(value)
                    if "name" in attrs:
                        fields[attrs["name"]] = attrs.get("value", "")
                    action = attrs.get("formaction", form["action"])
                    return urljoin(page.wsgi_request.get_full_path(), action), fields | typed
        raise AssertionError(f"No button says {button!r}: {page.text}")

    def press(self, page, button, *, status=200, **typed):
        """The page that the button leads to."""
        answer = self.post(*self.filled(page, button, **typed))
        if answer.status_code in (302, 303):
            answer = self.get(answer["Location"], follow=True)
        assert answer.status_code == status, answer.text
        return answer
