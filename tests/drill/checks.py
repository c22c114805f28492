"""Holding answers to the model. Each check yields a sentence for each thing that is wrong."""

from collections import Counter

from tests.drill.model import retweet_name


def name_of(tweet):
    if original := tweet["retweet_of"]:
        return retweet_name(tweet["author"]["username"], original["text"])
    return tweet["text"]


def page_under_load(model, viewer, page, span):
    """What must hold of any page of a home at any moment. Others' new tweets may be late."""
    ids = [int(tweet["id"]) for tweet in page["data"]]
    if ids != sorted(set(ids), reverse=True):
        yield f"{viewer}'s home is out of order, or repeats a tweet"
    for tweet in page["data"]:
        name = name_of(tweet)
        entry = model.entries.get(name)
        if entry is None:
            yield f"{viewer}'s home shows {name!r}, which nobody posted"
        elif entry.id not in (None, int(tweet["id"])):
            yield f"{name!r} was posted twice"
        elif reason := model.why_not_in_home(viewer, entry, span):
            yield f"{viewer}'s home shows {name!r}, which is {reason}"
        else:
            like = "likes", viewer, (entry.original or entry).name
            if tweet["liked"] not in model.possible(like, span):
                yield f"{viewer} is shown liked={tweet['liked']} on {name!r}"


def own_tweets_shown(model, viewer, first_page, span):
    ids = {int(tweet["id"]) for tweet in first_page["data"]}
    floor = min(ids) if ids and first_page["next_cursor"] else 0
    for entry in list(model.entries.values()):
        is_due = entry.author == viewer and not entry.original and (entry.id or 0) > floor
        if (
            is_due
            and entry.id not in ids
            and False not in model.possible(("exists", entry.name), span)
        ):
            yield f"{viewer}'s home lacks their own {entry.name!r}"


def home_at_rest(model, viewer, tweets):
    expected = [(entry.id, entry.name) for entry in model.home(viewer)]
    found = [(int(tweet["id"]), name_of(tweet)) for tweet in tweets]
    yield from same(f"{viewer}'s home", expected, found)
    if found != sorted(found, reverse=True):
        yield f"{viewer}'s home is out of order"


def counts_at_rest(counts, tweets):
    for tweet in tweets:
        shown = tweet["retweet_of"] or tweet
        for field in ("like_count", "retweet_count", "reply_count"):
            yield from _count(counts, shown["text"], field, shown[field])
        author = tweet["author"]
        for field in ("tweet_count", "follower_count", "following_count"):
            yield from _count(counts, author["username"], field, author[field])


def polls_missed_nothing(model, viewer, polled):
    # A retweet can appear long after its time, when the entry that it repeated is deleted.
    for entry in model.home(viewer):
        if not entry.original and entry.id not in polled:
            yield f"{viewer}'s polls skipped {entry.name!r}"


def stream_missed_nothing(model, viewer, events, notifications):
    """Applying the events in order must give the home, and all of these notifications."""
    shown, deleted = {}, set()
    for name, data, _ in events:
        if name == "tweet":
            shown[data["id"]] = name_of(data)
            if data["id"] in deleted:
                yield f"{viewer}'s stream sent {name_of(data)!r} after its delete"
        elif name == "delete":
            shown.pop(data["id"], None)
            deleted.add(data["id"])
        elif name == "reset":
            yield f"{viewer}'s stream was reset"
    for name in shown.values():
        entry = model.entries.get(name)
        if reason := model.why_not_in_home(viewer, entry) if entry else "unknown":
            yield f"{viewer}'s stream left {name!r}, which is {reason}"
    for entry in model.home(viewer):
        if not entry.original and str(entry.id) not in shown:  # As for polls.
            yield f"{viewer}'s stream skipped {entry.name!r}"
    told = {data["id"] for name, data, _ in events if name == "notification"}
    for each in notifications:
        if each["id"] not in told:
            yield f"{viewer}'s stream skipped a {each['type']} notification"


def same(what, expected, found):
    expected, found = Counter(expected), Counter(found)
    if lost := list(expected - found):
        yield f"{what} lacks {len(lost)}, such as {lost[0]}"
    if extra := list(found - expected):
        yield f"{what} has {len(extra)} too many, such as {extra[0]}"


def _count(counts, name, field, found):
    if found != counts[name, field]:
        yield f"{field} of {name!r} is {found}, not {counts[name, field]}"
