"""One fault's round: load, the fault, the recovery, and an audit of everything."""

import time
from dataclasses import dataclass

from tests.drill import checks, community, rows, verdict
from tests.drill.client import Client, Tally
from tests.drill.community import CROWDS, ORDINARY, SPARE_TOKENS, STEADY
from tests.drill.crew import Crew
from tests.drill.machine import Machine
from tests.drill.model import Model
from tests.drill.reader import Reader
from tests.drill.streams import Streams
from tests.drill.writer import Writer
from tests.stack.harness import wait_for

PATIENCE_SECONDS = verdict.RECOVERY + 15


@dataclass(frozen=True)
class Pace:
    lead_in: float
    outage: float
    long_outage: float
    writers: int
    readers: int


FULL = Pace(lead_in=2, outage=8, long_outage=20, writers=4, readers=3)
SHORT = Pace(lead_in=0.3, outage=1.5, long_outage=3, writers=3, readers=2)


class Drill:
    def __init__(self, stack, pace, *, front=None, client=None):
        """`front` is the stack that the clients talk to, if that is another."""
        self.pace = pace
        self.machine = Machine(stack)
        self.client = client or Client(stack.port)
        self.model = Model()
        accounts = community.sign_up(self.client)
        spare_tokens = stack.twite("token", *["ada"] * SPARE_TOKENS).stdout.split()
        self.writer = Writer(self.client, self.model, accounts, spare_tokens)
        self.reader = Reader(self.client, self.model, accounts)
        self.writers = Crew(self.writer.write_something, size=pace.writers, pause=0.2)
        self.readers = Crew(self.reader.read_something, size=pace.readers, pause=0.1)
        community.connect(self.writer, self.machine)
        self.streams = Streams(front or stack, self.client, self.model, accounts)
        for author in community.EVERYONE:
            self.writer.post(author)
        self.drain()
        assert not self.client.tally.wrong, self.client.tally.wrong

    def run(self, fault):
        tally = self.client.tally = Tally()
        self._wait_for_cache()
        self.writer.use_new_tokens()
        existing = self.model.all("exists")
        revoked = len(self.model.all("revoked"))
        with self.readers.at_work(), self.writers.at_work():
            time.sleep(self.pace.lead_in)
            fault.apply(self)
            ended = tally.fault_ended = time.monotonic()
            if self._recover(deadline=ended + PATIENCE_SECONDS):
                tally.recovery = time.monotonic() - ended
        self.drain()
        self.client.report(self.audit())
        for (name,) in set(existing) - set(self.model.all("exists")):
            self.reader.look_up_tweet(self.model.entries[name])
        for (token,) in self.model.all("revoked")[revoked:]:
            self.reader.try_token(token)
        return tally

    def carry_on(self, seconds=None, *, meanwhile=lambda: None):
        """Let an outage last, and make sure that it sees a post and each kind of hiding write."""
        deadline = time.monotonic() + (seconds or self.pace.outage)
        meanwhile()
        self.writer.post("ada")
        self.writer.hide_things()
        while time.monotonic() < deadline:
            time.sleep(0.4)
            meanwhile()

    def audit(self):
        counts = self.model.counts()
        for author, size in CROWDS.items():
            counts[author, "follower_count"] += size
        for viewer in ORDINARY:
            tweets = self.reader.whole_home(viewer)
            yield from checks.home_at_rest(self.model, viewer, tweets)
            yield from checks.counts_at_rest(counts, tweets)
        for viewer in STEADY:
            self.reader.poll(viewer)
            yield from checks.polls_missed_nothing(self.model, viewer, self.reader.polled[viewer])
        yield from self.streams.audit()
        ids = [account.id for account in self.writer.accounts.values()]
        yield from rows.at_rest(self.model, self.machine.sql, ids)

    def _recover(self, deadline):
        """Is Redis back in use, fan-out at work, and every home the model's, by the deadline?"""
        self._wait_for_cache()
        self.writers.stop()
        # Postgres alone would give the right homes. These two can only come by way of windows.
        for viewer in STEADY:
            self.reader.first_page(viewer)
        self.writer.post("ada")
        self.writer.post("star")
        for viewer in ORDINARY:
            while any(checks.home_at_rest(self.model, viewer, self.reader.whole_home(viewer))):
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.25)
        return True

    def _wait_for_cache(self):
        def is_in_use():
            # Several times, as each web process answers for itself.
            answers = (self.client.insist("GET", "/readyz") for _ in range(4))
            return all(answer.body["cache"] == "in use" for answer in answers)

        wait_for(is_in_use, seconds=PATIENCE_SECONDS)

    def drain(self):
        def outbox_is_empty():
            return not database.execute("SELECT 1 FROM outbox_job WHERE parked_at IS NULL").rowcount

        with self.machine.database() as database:
            wait_for(outbox_is_empty, seconds=PATIENCE_SECONDS)
