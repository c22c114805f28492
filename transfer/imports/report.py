"""The result of an import: what was added, what that lost, and what was skipped and why."""

from collections.abc import Iterable

import msgspec

from transfer import limits
from transfer.models import Import
from transfer.readers.items import MAX_FILES, Kind, Loss, Reason

EXAMPLES = 20

WORDING = {
    Reason.UNREADABLE: "not readable",
    Reason.RETWEET: "retweets, which are not your text",
    Reason.CIRCLE: "posted to a Circle, and so private",
    Reason.SUPERSEDED: "replaced by a later edit",
    Reason.DUPLICATE: "the same id or account as an earlier one in the file",
    Reason.BAD_DATE: "no date, or one before 2006 or in the future",
    Reason.OUT_OF_RANGE: "outside the dates asked for",
    Reason.EMPTY: "neither text nor media",
    Reason.TOO_LONG: f"over {limits.MAX_TEXT:,} characters",
    Reason.NOT_ALLOWED: "with a word, link or character that this server does not allow",
    Reason.ALREADY_HERE: "here already",
    Reason.DELETED_HERE: "deleted here, and so not brought back",
    Reason.MISSING: "not in the archive",
    Reason.REFUSED: "damaged, or past the limits on uploads",
    Reason.UNPOSTABLE: "scheduled, but against the rules or limits for posting here",
    Reason.OTHER_SERVER: "on another server",
    Reason.NOT_FOUND: "not on this server, or hidden from you",
    Reason.YOURSELF: "your own account",
    Reason.BLOCKED: "one of you has blocked the other",
    Reason.POSTING_LIMIT: "from the last day, and past the limit on posts: import again in an hour",
    Reason.FOLLOW_LIMIT: "past the limit on follows",
    Reason.MUTE_LIMIT: "past the limit on mutes",
    Reason.INVALID: "not valid here, or past one of the limits",
    Reason.EXPIRED: "it has ended",
    Reason.ALREADY_SET: "you have set it here",
}
LOSSES = {
    Loss.REPLY: "Replies to a tweet that is not yours here, with its link if the archive has one",
    Loss.QUOTE: "Quotes of a tweet that is not yours here, with its link in place of the quote",
    Loss.MENTION: "Tweets whose mentions are now plain text, and reach nobody",
    Loss.POLL: "Polls that became text, being past the limits here",
    Loss.OPEN_POLL: "Polls that were open, and have ended",
    Loss.EMOJI: "Tweets whose custom emoji are now only their names",
    Loss.EXTRA_FILES: f"Tweets that kept only their first {MAX_FILES} files",
    Loss.EARLIER_VERSIONS: "Tweets that lost earlier versions",
    Loss.SHORTENED: "Content warnings, alt texts and profile fields cut to the limits here",
    Loss.LOCAL_ONLY: "Posts that were for their own server only, and are now visible only to you",
    Loss.LONG_POST: "Long posts whose whole text fits none of the tweets",
    Loss.COMMUNITY_POST: "Posts in Communities, which are not imported",
    Loss.FOLLOWER: "Followers, who have to follow this account themselves",
    Loss.VOTE: "Votes in polls, which are not imported",
}


class Lost(msgspec.Struct):
    what: Loss
    count: int = 0
    examples: list[str] = []


class Skips(msgspec.Struct):
    kind: Kind
    reason: Reason
    count: int = 0
    examples: list[str] = []


class Report(msgspec.Struct):
    """In a dry run, `imported` is what would be added."""

    imported: dict[Kind, int] = {}
    skipped: list[Skips] = []
    warnings: list[str] = []
    lost: list[Lost] = []

    @property
    def all_warnings(self) -> list[str]:
        """With a sentence for each loss, so that a client which shows only these misses none."""
        return [*self.warnings, *(f"{LOSSES[each.what]}: {each.count:,}." for each in self.lost)]

    def add(self, kind: Kind, count: int = 1) -> None:
        if count:
            self.imported[kind] = self.imported.get(kind, 0) + count

    def skip(self, kind: Kind, reason: Reason, examples: Iterable[str], count: int = 1) -> None:
        if not count:
            return
        skips = next((s for s in self.skipped if (s.kind, s.reason) == (kind, reason)), None)
        if skips is None:
            self.skipped.append(skips := Skips(kind, reason))
        skips.count += count
        skips.examples = [*skips.examples, *filter(None, examples)][:EXAMPLES]

    def lose(self, losses: Iterable[Loss], example: str = "", count: int = 1) -> None:
        for what in dict.fromkeys(losses) if count else ():
            lost = next((each for each in self.lost if each.what == what), None)
            if lost is None:
                self.lost.append(lost := Lost(what))
            lost.count += count
            if example and len(lost.examples) < EXAMPLES:
                lost.examples.append(example)


def of(job: Import) -> Report:
    return msgspec.convert(job.report, Report)
