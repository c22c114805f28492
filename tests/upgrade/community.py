"""A bit of everything that Twite stores, put there through a running stack."""

import signal
from contextlib import contextmanager

import psutil

from tests.media import samples
from tests.transfer import archives
from tests.upgrade.members import PASSWORD, Member
from twitter.stack.folder import DataFolder, read_json
from twitter.stack.processes import Started, stop

# Whose jobs the release has finished, and whose it leaves in the queue.
SETTLED = ("ada", "bob", "cy", "private", "pest", "mona", "gone")
UNSETTLED = ("dee", "eve", "leaver")
IDEMPOTENT = {"json": {"text": "only once"}, "headers": {"Idempotency-Key": "once"}}


class Community:
    """Each account is an attribute, as are the ids of what the tests look for."""

    def __init__(self, stack):
        self.members = {name: Member.join(stack.url, name) for name in SETTLED + UNSETTLED}
        self.members["stranger"] = Member(stack.url)
        self.tweets = {}
        self._connect()
        self._post()
        self._sign_in()
        stack.twite("moderator", "mona")
        self._moderate()
        archive = archives.archive(archives.tweet(1, "kites in 2019"))
        self.ada.post("/v1/imports", files={"file": archive})
        stack.drain()  # So that the export is whole, and there are notifications to mark.
        self.export = self.ada.post("/v1/exports", {})["id"]
        for member in (self.bob, self.gone, self.leaver):
            assert member.ids("/v1/notifications")
            member.post("/v1/notifications/read", {})
        self.bob.post("/api/v1/markers", {"home": {"last_read_id": self.tweets["plain"]}})
        self.gone.delete("/v1/users/me", {"password": PASSWORD})
        stack.drain()

    def __getattr__(self, name):
        return self.members[name]

    def move_to(self, url):
        for member in self.members.values():
            member.url = url

    def _connect(self):
        self.private.patch("/v1/users/me", {"protected": True})
        following = {
            "ada": "bob private gone",
            "bob": "ada cy private",
            "cy": "ada bob pest",
            "gone": "ada",
            "mona": "leaver",
            "eve": "dee",
        }
        for source, targets in following.items():
            for target in targets.split():
                self.members[source].post(f"/v1/users/{self.members[target].id}/follow")
        self.private.post(f"/v1/follow-requests/{self.ada.id}/accept")
        self.ada.post(f"/v1/users/{self.pest.id}/block")
        self.bob.post(f"/v1/users/{self.cy.id}/mute")

    def _post(self):
        ada, bob, cy, tweets = self.ada, self.bob, self.cy, self.tweets
        plain = tweets["plain"] = ada.tweet("#kites 凧 for @bob, $KITE https://example.com/a")
        tweets["photo"] = ada.tweet("kites", media_ids=[ada.upload(samples.photo(), alt_text="A")])
        tweets["video"] = bob.tweet("#kites", media_ids=[bob.upload(samples.video())])
        tweets["warned"] = cy.tweet("a kite crash", content_warning="crash", sensitive=True)
        tweets["reply"] = bob.tweet("which kites?", reply_to=plain)
        tweets["deleted"] = cy.tweet("oops", reply_to=plain)
        tweets["orphan"] = ada.tweet("never mind", reply_to=tweets["deleted"])
        tweets["quote"] = cy.tweet("look", quote_of=tweets["photo"])
        tweets["protected"] = self.private.tweet("secret kites")
        tweets["by_gone"] = self.gone.tweet("goodbye, @ada")
        tweets["once"] = ada.post("/v1/tweets", **IDEMPOTENT)["id"]
        cy.delete(f"/v1/tweets/{tweets['deleted']}")
        for member in (bob, cy, self.gone):
            for action in ("like", "retweet", "bookmark"):
                member.post(f"/v1/tweets/{plain}/{action}")
        bob.post(f"/v1/tweets/{tweets['photo']}/like")
        bob.post(f"/v1/tweets/{tweets['photo']}/bookmark")
        profile = {"bio": "Kites", "pinned_tweet_id": plain}
        ada.patch("/v1/users/me", profile | {"avatar_id": ada.upload(samples.photo())})

    def _sign_in(self):
        stranger = self.stranger
        login = {"username": "bob", "password": PASSWORD}
        app = {"client_name": "Finch", "redirect_uris": "https://app.example/", "scopes": "read"}
        keys = stranger.post("/api/v1/apps", app)
        self.grant = {"grant_type": "password", "scope": "read", **login}
        self.grant |= {name: keys[name] for name in ("client_id", "client_secret")}
        through_app = stranger.post("/oauth/token", self.grant)["access_token"]
        self.members["app"] = Member(stranger.url, through_app, self.bob.id)
        self.members["revoked"] = Member(stranger.url, stranger.post("/v1/tokens", login)["token"])
        self.revoked.delete("/v1/tokens/current")

    def _moderate(self):
        mona, pest = self.mona, self.pest
        spam = self.tweets["taken_down"] = pest.tweet("", media_ids=[pest.upload(samples.photo())])
        self.tweets["reported"] = pest.tweet("rude")
        for tweet in (spam, self.tweets["reported"]):
            self.cy.post("/v1/reports", {"tweet_id": tweet, "reason": "spam", "comment": "Ugh."})
        mona.submit("/admin/login/", username="mona", password=PASSWORD)
        mona.submit(f"/admin/tweets/{spam}/", action="take_down", reason="Spam.")
        mona.submit(f"/admin/accounts/{pest.id}/", action="limit", reason="Too much spam.")
        mona.submit(f"/admin/accounts/{self.ada.id}/", action="verify", reason="Known to us.")
        mona.submit("/admin/block-lists/add/", kind="word", terms="cretin")
        mona.submit("/admin/block-lists/add/", kind="domain", terms="spam.example")
        action = pest.all("/v1/notices")[0]["action_id"]
        pest.post("/v1/appeals", {"action_id": action, "text": "Why?"})

    def queue_jobs(self):
        """Call this `without_relay`. Running these jobs changes nothing that the settled see."""
        dee, eve, leaver = self.dee, self.eve, self.leaver
        assert eve.ids("/v1/timeline/home") == []  # Now it is cached, and only fan-out fills it.
        self.late_tweet = dee.tweet("a late zeppelin for @eve")
        eve.post(f"/v1/tweets/{self.late_tweet}/like")
        dee.post(f"/v1/users/{eve.id}/follow")
        eve.delete(f"/v1/tweets/{eve.tweet('forget it, @dee')}")
        self.late_video = eve.upload(samples.video())
        archive = archives.archive(archives.tweet(2, "from long ago"))
        leaver.post("/v1/imports", files={"file": archive})
        self.late_import = self.mona.post("/v1/imports", files={"file": archive})["id"]
        self.late_export = dee.post("/v1/exports", {"list": "follows"})["id"]
        self.stranger.post("/v1/password-resets", {"email": "dee@example.com"})
        self.mona.submit(f"/admin/accounts/{eve.id}/", action="warn", reason="Be kind.")
        leaver.delete("/v1/users/me", {"password": PASSWORD})


@contextmanager
def without_relay(stack):
    """Jobs stay queued. Afterwards the stack is stopped, before it can start another relay."""
    launcher = psutil.Process(stack.process.pid)
    launcher.suspend()
    try:
        listed = read_json(DataFolder(stack.data_dir).processes_file, list[Started])
        stop([each for each in listed if each.name == "relay"], grace=30)
        yield
    finally:
        launcher.send_signal(signal.SIGTERM)
        launcher.resume()
        stack.process.wait(timeout=60)
