"""The community that is measured: a real follow graph, added celebrities, and made-up tweets."""

import gzip
import itertools
import json
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psycopg

from idgen import Snowflake
from tests.stack.harness import Stack

TWEETS = 500_000
LIKES = 500_000
CELEBRITIES = 10
CELEBRITIES_FOLLOWED = 3
FANS = 9_999  # All follow every celebrity, and `popular`, who is one short of being one.
DAYS = 60
WORDS = [f"{a}{b}" for a in ("ta", "mor", "li", "quen", "so") for b in ("", "n", "ble", "ster")]

_TWEET_COLUMNS = (
    "id, author_id, created_at, text, entities, content_warning, sensitive, imported, "
    "conversation_id, reply_to_id, quote_of_id, retweet_of_id, deleted_at"
)
_RELATIONSHIPS = """
    SELECT setseed(0);
    UPDATE accounts_user SET bio = repeat('A line about myself. ', 4), protected = random() < 0.02
    WHERE username ~ '^u[0-9]';
    UPDATE accounts_user SET created_at = now() - interval '1 year';
    INSERT INTO accounts_mute (source_id, target_id)
    SELECT source_id, target_id FROM accounts_follow
    JOIN accounts_user ON accounts_user.id = target_id AND username !~ '^has' WHERE random() < 0.02;
    WITH people AS (SELECT array_agg(id) ids FROM accounts_user WHERE username ~ '^u[0-9]')
    INSERT INTO accounts_block (source_id, target_id)
    SELECT DISTINCT source, target FROM (
        SELECT source, ids[ceil(random() * cardinality(ids))] target
        FROM people, unnest(ids || ids) source
    ) pairs WHERE source <> target AND NOT EXISTS (
        SELECT FROM accounts_follow
        WHERE (source_id, target_id) IN ((source, target), (target, source))
    );
"""
# A picture on a tenth of the tweets. No read opens its files, so there are none.
_MEDIA = """
    INSERT INTO attachments_attachment (id, owner_id, tweet_id, position, use, type, state, error,
        file, preview, source, width, height, alt_text)
    SELECT id, author_id, id, 0, 'tweet', 'image', 'ready', '', md5(id::text) || '.jpg',
        md5(id::text) || '-small.jpg', '', 1600, 1200, 'A picture, described in a few words.'
    FROM tweets_tweet WHERE retweet_of_id IS NULL AND deleted_at IS NULL AND hashint8(id) % 10 = 0
"""
_COUNTS = """
    INSERT INTO tweets_countershard (tweet_id, shard, likes, retweets, replies, quotes)
    SELECT id, shard, sum((kind = 0)::int), sum((kind = 1)::int), sum((kind = 2)::int),
        sum((kind = 3)::int)
    FROM (
        SELECT tweet_id, 0, id % 16 FROM tweets_like
        UNION ALL
        SELECT target, kind, (id >> 22) % 16 FROM tweets_tweet,
        LATERAL (VALUES (retweet_of_id, 1), (reply_to_id, 2), (quote_of_id, 3)) link(target, kind)
        WHERE target IS NOT NULL AND deleted_at IS NULL
    ) reactions(id, kind, shard) GROUP BY id, shard;
    UPDATE accounts_user account SET tweet_count =
        (SELECT count(*) FROM tweets_tweet WHERE author_id = account.id AND deleted_at IS NULL)
"""


def build(stack: Stack, graph: Path) -> None:
    chance = random.Random(0)
    with tempfile.NamedTemporaryFile("w") as edges:
        edges.writelines(f"{pair[0]} {pair[1]}\n" for pair in _follows(graph, chance))
        edges.flush()
        stack.twite("import_graph", edges.name, timeout=900)
    with connect(stack) as db:
        db.execute(_RELATIONSHIPS)
        _add_tweets(db, chance)
        db.execute(_COUNTS)
        db.execute(_MEDIA)
    settle(stack)


def multiply(stack: Stack, times: int) -> None:
    """Add copies of the whole community, whose tweets interleave with the original's."""
    user, tweet = "{} + (copy::bigint << 44)", "{} + (copy << 12)"
    links = ("conversation_id", "reply_to_id", "quote_of_id", "retweet_of_id")
    edge = {"id": None, "source_id": user, "target_id": user}
    changes = {
        "accounts_user": {"id": user, "username": "'c' || copy || {}"},
        "accounts_follow": edge,
        "accounts_block": edge,
        "accounts_mute": edge,
        "tweets_tweet": {"id": tweet, "author_id": user, **dict.fromkeys(links, tweet)},
        "tweets_like": {"id": None, "user_id": user, "tweet_id": tweet},
        "tweets_countershard": {"tweet_id": tweet},
    }
    with connect(stack) as db:
        for table, changed in changes.items():
            values = {c: changed.get(c, "{}") for c in _columns(db, table)}
            kept = {column: form.format(column) for column, form in values.items() if form}
            db.execute(
                f"INSERT INTO {table} ({', '.join(kept)}) SELECT {', '.join(kept.values())} "
                f"FROM {table}, generate_series(1, {times - 1}) copy ORDER BY 1"
            )
    settle(stack)


def add_crowd(stack: Stack, username: str, size: int) -> None:
    """Give an account this many new followers."""
    with connect(stack) as db:
        changed = {"id": "n", "username": "'crowd' || n", "following_count": "1"}
        columns = _columns(db, "accounts_user")
        db.execute(
            f"INSERT INTO accounts_user ({', '.join(columns)}) "
            f"SELECT {', '.join(changed.get(column, column) for column in columns)} "
            f"FROM accounts_user, generate_series(1, {size}) n WHERE username = 'fan1'"
        )
        db.execute(
            "WITH star AS (UPDATE accounts_user SET follower_count = follower_count + %(size)s "
            "WHERE username = %(name)s RETURNING id) INSERT INTO accounts_follow (source_id, "
            "target_id) SELECT n, id FROM star, generate_series(1, %(size)s) n",
            {"name": username, "size": size},
        )
    stack.twite("reclassify")
    settle(stack)


def connect(stack: Stack) -> psycopg.Connection[Any]:
    """For bulk loads: foreign keys go unchecked."""
    options = "-c session_replication_role=replica -c work_mem=256MB -c synchronous_commit=off"
    return psycopg.connect(stack.status()["database_url"], autocommit=True, options=options)


def settle(stack: Stack) -> None:
    """So that Postgres does not tidy up in the middle of a measurement."""
    with connect(stack) as db:
        db.execute("VACUUM ANALYZE")
        db.execute("CHECKPOINT")


def _follows(graph: Path, chance: random.Random) -> Iterator[tuple[str, str]]:
    pairs = [line.split() for line in gzip.decompress(graph.read_bytes()).decode().splitlines()]
    yield from ((source, target) for source, target in pairs)
    people = sorted({name for pair in pairs for name in pair})
    stars = [f"star{n}" for n in range(CELEBRITIES)]
    for pair in itertools.product(people, stars):
        if chance.random() < CELEBRITIES_FOLLOWED / CELEBRITIES:
            yield pair
    yield from itertools.product((f"fan{n}" for n in range(FANS)), [*stars, "popular"])
    yield from ((name, "has10") for name in people[:10])
    yield people[0], "has1000000"  # `add_crowd` brings the rest.
    yield from ((name, "has200") for name in people[:200])
    yield from (("follows200", name) for name in chance.sample(people, 197) + stars[:3])
    yield from (("follows5000", name) for name in [*stars[:3], *people][:5000])


def _add_tweets(db: psycopg.Connection[Any], chance: random.Random) -> None:
    rows = db.execute(
        "SELECT id, username FROM accounts_user WHERE username ~ '^(u[0-9]|star|popular)'"
    ).fetchall()
    people = [user_id for user_id, _ in rows]
    # A few write much and most write little. Celebrities write ten times the mean.
    weights = [chance.lognormvariate(0, 1) if name[0] == "u" else 16 for _, name in rows]
    followed = dict(
        db.execute("SELECT source_id, array_agg(target_id) FROM accounts_follow GROUP BY 1")
    )
    start_ms = int(time.time() - 60 - DAYS * 86_400) * 1000
    latest: dict[int, tuple[int, int]] = {}  # Each author's last tweet, and its conversation.
    retweeted: set[tuple[int, int]] = set()
    likes: set[tuple[int, int]] = set()

    def seen_by(user_id: int) -> tuple[int, int] | None:
        return latest.get(chance.choice(followed.get(user_id) or people))

    with db.cursor().copy(f"COPY tweets_tweet ({_TWEET_COLUMNS}) FROM STDIN") as copy:
        for number, author in enumerate(chance.choices(people, weights, k=TWEETS)):
            flake = Snowflake(start_ms + number * DAYS * 86_400_000 // TWEETS)
            tweet_id = conversation = int(flake)
            text, entities = some_text(chance)
            reply_to = quote_of = retweet_of = deleted_at = None
            roll, other = chance.random(), seen_by(author)
            if other and roll < 0.15:
                reply_to, conversation = other
            elif other and roll < 0.20:
                quote_of = other[0]
            elif other and roll < 0.35 and (author, other[0]) not in retweeted:
                retweet_of, text, entities = other[0], "", None
                retweeted.add((author, retweet_of))
            if chance.random() < 0.01:
                deleted_at, text, entities = flake.time, "", None
            if not retweet_of:
                latest[author] = tweet_id, conversation
            links = conversation, reply_to, quote_of, retweet_of, deleted_at
            copy.write_row((tweet_id, author, flake.time, text, entities, "", False, False, *links))
            for _ in range(LIKES // TWEETS):
                if liked := seen_by(liker := chance.choice(people)):
                    likes.add((liker, liked[0]))
    with db.cursor().copy("COPY tweets_like (user_id, tweet_id) FROM STDIN") as copy:
        for like in sorted(likes, key=lambda like: like[1]):
            copy.write_row(like)


def some_text(chance: random.Random) -> tuple[str, str | None]:
    """About 100 characters. A third have a hashtag."""
    text = " ".join(chance.choices(WORDS, k=chance.randint(3, 30)))
    if chance.random() > 1 / 3:
        return text, None
    tag = chance.choice(WORDS)
    hashtag = {"text": tag, "start": len(text) + 1, "end": len(text) + 2 + len(tag)}
    entities = {"mentions": [], "hashtags": [hashtag], "cashtags": [], "urls": []}
    return f"{text} #{tag}", json.dumps(entities)


def _columns(db: psycopg.Connection[Any], table: str) -> list[str]:
    query = "SELECT column_name FROM information_schema.columns WHERE table_name = %s"
    return [row[0] for row in db.execute(f"{query} AND is_generated = 'NEVER'", [table])]
