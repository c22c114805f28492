"""The callers of `test_every_route`, and the owner's things, each made when first asked for."""

from functools import cached_property
from urllib.parse import urlsplit

from accounts import standing
from accounts.models import Token, User
from community.site import cache
from idgen import base62
from moderation import actions, cases
from moderation.community import site
from moderation.models import Evidence, Kind
from notifications import filtered
from tests.accounts.members import member
from tests.api.routes.polls_and_scheduling import LATER
from tests.client import Client, Person
from tests.jobs import drain
from tests.media.calls import upload
from tests.oauth.flow import App
from tests.transfer import archives

# No blocked or suspended caller may be shown this, which the owner's tweet says.
SAID = "zebra"


class World:
    username = "owner"
    tag = "zoo"

    def __init__(self, audience="public"):
        self.stranger = Client()
        self.owner, self.other, self.blocked, self.suspended = map(
            member, ("owner", "other", "blocked", "suspended")
        )
        self.user_id = self.owner.id
        self.tweet_id = self.owner.tweet(f"@blocked @other {SAID} #{self.tag}", visibility=audience)
        self.short_id = base62.encode(int(self.tweet_id))
        self.owner.block(self.blocked)
        standing.suspend(int(self.suspended.id))

    def __getitem__(self, name):
        return getattr(self, name)

    @cached_property
    def query(self):
        drain()
        return SAID

    @cached_property
    def quote_id(self):
        """A tweet that is not for everyone cannot be quoted, so there the id is only a guess."""
        sent = {"text": "Look", "quote_of": self.tweet_id}
        return self.other.send("post", "/v1/tweets", sent).json().get("id", "1")

    @cached_property
    def token_id(self):
        return Token.objects.get(user=self.user_id).id

    @cached_property
    def notification_id(self):
        self.other.like(self.tweet_id)
        drain()
        return self.owner.ids("/v1/notifications")[0]

    @cached_property
    def conversation_id(self):
        self.owner.tweet(f"@other {SAID}", visibility="mentioned")
        return self.owner.ids("/v1/conversations")[0]

    @property
    def group_key(self):
        return f"ungrouped-{self.notification_id}"

    @property
    def sender_id(self):
        """Someone new, whose notification the owner's policy has filtered."""
        filtered.set_policy(int(self.user_id), for_not_following="filter")
        (sender := Person.create(f"sender{User.objects.count()}")).follow(self.owner)
        drain()
        return sender.id

    @cached_property
    def poll_id(self):
        return self.owner.tweet("?", poll={"options": [SAID, "no"], "expires_in": 600})

    @cached_property
    def scheduled_id(self):
        return self.owner.post("/v1/scheduled-tweets", {"text": SAID, **LATER})["id"]

    @cached_property
    def picture(self):
        return upload(self.owner)

    @property
    def media_id(self):
        return self.picture["id"]

    @property
    def file_name(self):
        return urlsplit(self.picture["url"]).path.removeprefix("/media/")

    @cached_property
    def requester_id(self):
        """Someone who has asked to follow the owner."""
        self.owner.edit(protected=True)
        (requester := member("requester")).follow(self.owner)
        return requester.id

    @cached_property
    def import_id(self):
        return archives.start(self.owner, archives.archive(archives.tweet(1)))["id"]

    @cached_property
    def export_id(self):
        job = self.owner.post("/v1/exports", {"list": "blocks"})
        drain()
        return job["id"]

    @cached_property
    def list_id(self):
        return self.owner.post("/v1/lists", {"title": "Friends"})["id"]

    @cached_property
    def filter_id(self):
        return self.owner.post("/v1/filters", {"title": "Zoo", "contexts": ["home"]})["id"]

    @cached_property
    def keyword_id(self):
        return self._in_filter("keywords", keyword="okapi")

    @cached_property
    def entry_id(self):
        return self._in_filter("statuses", status_id=self.tweet_id)

    @cached_property
    def phrase_id(self):
        return self.owner.post("/api/v1/filters", {"phrase": "gnu", "context": ["home"]})["id"]

    def _in_filter(self, part, **body):
        return self.owner.post(f"/api/v2/filters/{self.filter_id}/{part}", body)["id"]

    @cached_property
    def announcement_id(self):
        site.announce(self.superuser, text="Hello.")
        return cache.current().announcements[0].id

    @cached_property
    def rule_id(self):
        site.add_rule(self.superuser, text="Be kind.")
        return cache.current().rules[0].id

    @cached_property
    def superuser(self):
        return User.objects.create(username="olga", is_staff=True, is_superuser=True)

    @cached_property
    def app(self):
        return App()

    @cached_property
    def consent_url(self):
        return self.app.url()

    @cached_property
    def case(self):
        tweet_id = self.owner.tweet("", media_ids=[self.media_id])
        return cases.about(int(self.user_id), int(tweet_id))

    @cached_property
    def action_id(self):
        return actions.take(self.superuser, self.case, Kind.WARN, "Be kind.").id

    @cached_property
    def appeal_id(self):
        return self.owner.post("/v1/appeals", {"action_id": str(self.action_id), "text": "?"})["id"]

    @property
    def evidence_id(self):
        return self.action_id and Evidence.objects.get().id
