"""Lists, followed hashtags and hidden retweets: their writes, and reads of a list's timeline."""

from tests.model.oracle import TAGS, List
from tests.model.reads import Reads
from tests.model.writes import pick


class Preferences:
    """Three of the accounts use them. The others' homes take the path for those who do not."""

    def __init__(self, world):
        self.world, self.oracle, self.send = world, world.oracle, world.writes.send
        self.owners = list(world.people)[1:4]
        for owner in self.owners:
            made = world.people[owner].post("/v1/lists", {"title": "Some"})
            self.oracle.lists[owner] = List(made["id"])

    def begin(self):
        for who in range(len(self.owners)):
            self.toggle_member(who, who + 2, 1), self.toggle_member(who, who + 3, 1)
        self.toggle_tag(0, 0, 0)

    def toggle_member(self, who, which, how):
        owner, member = pick(self.owners, who), pick(list(self.world.people), which)
        own = self.oracle.lists[owner]
        refusal = None if member in own.members else self.oracle.refuses_follow(owner, member)
        self._toggle(owner, f"/v1/lists/{own.id}/members/{member}", own.members, member, refusal)
        if how % 2 == 0:
            self.read_list(who, which, how)

    def toggle_tag(self, who, which, how):
        owner, tag = pick(self.owners, who), pick(TAGS, which)
        self._toggle(owner, f"/v1/tags/{tag}/follow", self.oracle.followed_tags, (owner, tag))

    def change_list(self, who, which, how):
        own = self.oracle.lists[owner := pick(self.owners, who)]
        policy = pick(["followed", "list", "none"], which)
        body = {"replies_policy": policy, "exclusive": how % 3 == 0}

        def apply():
            vars(own).update(body)
            return {owner}

        self.send(owner, "patch", f"/v1/lists/{own.id}", apply, body=body)

    def toggle_retweets(self, who, which, how):
        if pair := pick(sorted(p for p in self.oracle.follows if p[0] in self.owners), which):
            hidden = self.oracle.hidden_retweets

            def apply():
                hidden.symmetric_difference_update([pair])
                return set(pair)

            body = {"retweets": pair in hidden}
            self.send(pair[0], "post", f"/v1/users/{pair[1]}/follow", apply, body=body)

    def read_list(self, who, which, how):
        self.world.list_reads.read_home(who, which, how)

    def poll_list(self, who, which, how):
        self.world.list_reads.poll(who, which, how)

    def _toggle(self, owner, path, chosen, item, refusal=None):
        def apply():
            chosen.symmetric_difference_update([item])
            return {owner}

        self.send(owner, "delete" if item in chosen else "post", path, apply, refusal)


class ListReads(Reads):
    """All that is asked of a home, asked of each account's list."""

    def readers(self):
        return list(self.oracle.lists)

    def path(self, reader):
        return f"/v1/timeline/list/{self.oracle.lists[reader].id}"

    def entries(self, reader):
        return self.oracle.list_entries(reader)

    def _note_edges(self, reader, expected):
        self.world.edges["a list equalled the model"] += bool(expected)
        self.world.edges["a list was read without Redis"] += self.world.network.is_cut
