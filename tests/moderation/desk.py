"""A member of staff at the admin, through its own forms."""

import html
import re

import django.test

from accounts.models import User
from moderation import staff
from moderation.models import Action, Case
from tests.accounts.members import member


class Desk:
    def __init__(self, person):
        self.person, self.id = person, person.id
        self.http = django.test.Client()
        self.http.force_login(self.user)

    @classmethod
    def of_moderator(cls, name):
        person = member(name)
        staff.appoint(None, int(person.id))
        return cls(person)

    @classmethod
    def of_superuser(cls, name):
        return cls(member(name, is_staff=True, is_superuser=True))

    @property
    def user(self):
        return User.objects.get(id=self.id)

    def read(self, path, **query):
        response = self.http.get(f"/admin/{path}", query)
        assert response.status_code == 200, (path, response.status_code)
        return words_of(response)

    def submit(self, path, **fields):
        """The words of the page that it leads to."""
        response = self.http.post(f"/admin/{path}", fields, follow=True)
        assert response.status_code == 200, (path, response.status_code)
        return words_of(response)

    def bulk(self, screen, action, ids, reason="Against the rules.", **fields):
        return self.submit(
            f"{screen}/", action=action, _selected_action=ids, reason=reason, **fields
        )

    def act(self, path, action, reason="Against the rules.", **fields):
        """Decide on a page, and return the id of the action that this makes."""
        said = self.submit(path, action=action, reason=reason, **fields)
        assert ": done." in said, said
        return str(Action.objects.latest("id").id)

    def on_tweet(self, tweet_id, action, **fields):
        return self.act(f"tweets/{tweet_id}/", action, **fields)

    def on_account(self, person, action, **fields):
        return self.act(f"accounts/{person.id}/", action, **fields)

    def undo(self, action_id):
        self.act(f"actions/{action_id}/", "undo", "A mistake.")


def words_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def report(reporter, *, status=201, reason="spam", **fields):
    return reporter.post("/v1/reports", {"reason": reason, **fields}, status=status)


def case_of(tweet_id=None, **fields):
    return Case.objects.get(tweet=tweet_id, **fields).id


def told(person):
    found = person.all("/v1/notifications", types="moderation")
    return [each["action"]["kind"] for each in reversed(found)]
