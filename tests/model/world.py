"""A small Twite beside its oracle, and the moves that can be made on the two."""

from collections import Counter

from django.conf import settings

from core.cache import generation, redis
from outbox.models import Job
from tests import jobs
from tests.client import Person
from tests.conftest import wipe
from tests.model import backstage
from tests.model.oracle import Oracle
from tests.model.preferences import ListReads, Preferences
from tests.model.reads import Reads
from tests.model.writes import Writes, pick
from timelines import celebrities

ACCOUNTS = 5
REPEAT_SPAN = 3
THRESHOLD = 4

WRITES = {
    "post": 8, "post_several": 3, "reply": 5, "quote": 3, "retweet": 12, "unretweet": 1,
    "delete": 3, "like": 2, "follow": 9, "unfollow": 3, "answer_request": 1, "block": 1,
    "unblock": 2, "mute": 2, "unmute": 2, "protect": 1, "unprotect": 2,
    "toggle_member": 2, "change_list": 1, "toggle_tag": 2, "toggle_retweets": 2,
}  # fmt: skip
READS = {
    "read_home": 9,
    "turn_page": 4,
    "poll": 7,
    "read_profile": 2,
    "read_list": 2,
    "poll_list": 2,
}
BACKSTAGE = {
    "run_jobs": 6, "run_job_again": 3, "settle": 3, "settle_and_compare": 3, "doom_next_write": 4,
    "write_during_read": 4, "write_during_job": 1, "expire_window": 1, "evict_records": 1,
    "flush_redis": 1, "retire_generation": 1, "cut_off_redis": 1, "move_threshold": 1,
    "cross_celebrity_line": 3,
}  # fmt: skip
# Each name as many times as its weight.
MOVES = list(Counter(WRITES | READS | BACKSTAGE).elements())
_INTERRUPTIONS = ["post", "post", "post", "delete", "delete", "follow", "unfollow", "block", "mute"]


class World:
    def __init__(self, edges):
        wipe()
        settings.CELEBRITY_THRESHOLD = THRESHOLD
        self.edges = edges  # Counts the corners that were reached.
        self.moves = 0
        self.oracle = Oracle(REPEAT_SPAN)
        people = [Person.create(f"person{number}") for number in range(ACCOUNTS)]
        self.people = {int(person.id): person for person in people}
        self.workers, self.network = backstage.Workers(), backstage.Network()
        self.web = backstage.WebProcesses(edges)
        self.writes, self.reads = Writes(self), Reads(self)
        self.preferences = Preferences(self)
        self.list_reads = ListReads(self)
        self._doubts = []
        self._outage_ends = 0
        # Everybody starts a follower or two short of fame, with a window and a poll cursor.
        ids = list(self.people)
        for who in range(ACCOUNTS):
            for step in range(1, THRESHOLD - who % 2):
                self.writes.follow_pair((ids[who], ids[(who + step) % ACCOUNTS]))
            self.writes.post(who, 0, 0)
        self.preferences.begin()
        self.workers.settle()
        for who in range(ACCOUNTS):
            self.reads.poll(who, 1, 6)
        for who in range(len(self.preferences.owners)):
            self.list_reads.poll(who, 0, 6)

    def play(self, move, who, which, how):
        self.moves += 1
        if self.moves >= self._outage_ends:
            self.network.mend()
        parts = self, self.writes, self.reads, self.preferences
        owner = next(each for each in parts if hasattr(each, move))
        getattr(owner, move)(who, which, how)

    def close(self):
        self.web.stop()
        self.network.mend()

    # What is not settled yet

    def doubt(self, ids, *, until_done):
        """An unacknowledged write changed these. It need not show until its jobs have run."""
        self._doubts.append((ids, until_done))

    def doubted(self):
        if self._doubts:
            pending = set(jobs.pending())
            self._doubts = [(ids, waits) for ids, waits in self._doubts if waits & pending]
        return {each for ids, _ in self._doubts for each in ids}

    def tweets_on_the_way(self):
        events = Job.objects.filter(event__type="TweetPosted").values_list("event", flat=True)
        return {event["tweet_id"] for event in events}

    def is_delivered(self):
        return not self.doubted() and not self.tweets_on_the_way()

    # Workers

    def run_jobs(self, who, which, how):
        for turn in range(1 + how % 4):
            pending = jobs.pending()
            if job_id := pick(pending, which + turn * who):
                self.workers.run(job_id)
                self.edges["a job overtook an older one"] += job_id != pending[0]
                self.edges["a job stopped between pages"] += job_id in jobs.pending()

    def run_job_again(self, who, which, how):
        if job := pick(self.workers.seen[: 12 if how % 2 else None], which):
            self.workers.run_again(job)
            self.edges["a job ran again"] += 1

    def settle(self, who, which, how):
        self.workers.settle()

    def settle_and_compare(self, who, which, how):
        self.workers.settle()
        for reader in range(ACCOUNTS):
            self.reads.read_home(reader, which, how + reader)
            self.reads.poll(reader, which, how + reader)
        self.list_reads.read_home(who, which, how)

    # Fame

    def cross_celebrity_line(self, who, which, how):
        """Once, or there and back, with tweets on each side and often with jobs left over."""
        who %= 2  # The same few, so that the others stay obscure.
        for _ in range(1 + how % 2):
            self.workers.settle()
            self.writes.post(who, 0, 0)
            self.workers.settle()
            self._cross(pick(list(self.people), who))
            for _ in range(1 + how // 2 % 4):
                for job_id in jobs.pending():
                    self.workers.run(job_id)
        self.writes.post(who, 0, 0)
        if which % 2:
            self._evict("*:viewer:*")  # So that readers learn of the author's new state.
        self.reads.read_home(who + 1 + which // 2 % (ACCOUNTS - 1), 0, how)

    def _cross(self, author):
        pairs = [(fan, author) for fan in self.people if fan != author]
        fans = [pair for pair in pairs if pair in self.oracle.follows]
        short = settings.CELEBRITY_THRESHOLD - len(fans)
        if short > 0:
            for pair in [pair for pair in pairs if pair not in fans][:short]:
                self.writes.follow_pair(pair)
        else:
            for pair in fans[: 1 - short]:
                self.writes.unfollow_pair(pair)

    def move_threshold(self, who, which, how):
        settings.CELEBRITY_THRESHOLD = THRESHOLD + pick([0, 0, -1, 1], which)
        self.edges["a new threshold moved an author"] += bool(celebrities.reclassify())

    # Races

    def write_during_read(self, who, which, how):
        """A write, and all its jobs, between two of a read's trips to Redis."""
        pick([self.expire_window, self.expire_window, self.evict_records], how)(who, 0, 0)
        trips = pick([1, 1, 1, 2, 2, 3, 4], which)  # The first comes before any build or fill.
        with backstage.interrupted(trips, lambda: self._interrupt(who, which, how)):
            self.reads.read_home(who, which, how)
        self.reads.read_home(who, which, how)

    def write_during_job(self, who, which, how):
        with backstage.interrupted(which % 2, lambda: self._interrupt(who, which, how)):
            self.run_jobs(who, which, 0)

    def _interrupt(self, who, which, how):
        self.edges["a write landed in the middle of other work"] += 1
        self.play(pick(_INTERRUPTIONS, how // 3), who + which % 3, which // 5, how)
        self.workers.settle()

    # Redis

    def expire_window(self, who, which, how):
        self._evict(f"*{pick(['home', 'author'], which)}:{pick(list(self.people), who)}")
        if how % 3 == 2:
            self._evict("*}tag:*")

    def evict_records(self, who, which, how):
        kinds = ["tweet:", "viewer:", "profile:", "marks:", "horizon", "preferences:", "list:"]
        self._evict(f"*:{pick(kinds, which)}*")

    def flush_redis(self, who, which, how):
        if not self.network.is_cut:
            redis.round_trip([("FLUSHDB",)])

    def retire_generation(self, who, which, how):
        generation.retire()

    def cut_off_redis(self, who, which, how):
        """For a write, a read, and the next few moves."""
        if not self.network.is_cut:
            self.network.cut()
        self._outage_ends = self.moves + 2 + how % 6
        self.play(pick(_INTERRUPTIONS, how // 6), who, which, how)
        self.workers.settle()
        self.reads.read_home(who, which, how), self.list_reads.read_home(who, which, how)

    def _evict(self, pattern):
        if not self.network.is_cut:
            backstage.evict(pattern)
