"""How the store's tables lie on a Citus cluster, and the narrow copies that they need there.

A tweet's shard follows from its id. So that an author's or a conversation's tweets can be listed
from one shard too, some of their columns are copied into tables that are sharded by those.
A single server has no copies: its indexes do the same work.
"""

import functools
from collections.abc import Collection

from core import shards, sql

# Each table, and the column by which it is sharded.
DISTRIBUTED = {
    "tweets_tweet": "id",
    "tweets_countershard": "tweet_id",
    "tweets_tweetversion": "tweet_id",
    "tweets_polltally": "tweet_id",
    "tweets_pollvote": "tweet_id",
    "tweets_like": "user_id",
    "tweets_bookmark": "user_id",
}
COPIES = {
    "tweets_author": "author_id",
    "tweets_byauthor": "author_id",
    "tweets_byconversation": "conversation_id",
}

_BY_AUTHOR = "author_id, id, retweet_of_id, audience, imported, deleted_at"
_BY_CONVERSATION = "conversation_id, id, reply_to_id"

MAKE_COPIES = [
    # Citus runs a LATERAL join on the workers only if a sharded table drives it.
    "CREATE TABLE tweets_author AS SELECT DISTINCT author_id FROM tweets_tweet",
    f"CREATE TABLE tweets_byauthor AS SELECT {_BY_AUTHOR} FROM tweets_tweet",
    f"""CREATE TABLE tweets_byconversation AS
        SELECT {_BY_CONVERSATION} FROM tweets_tweet WHERE reply_to_id IS NOT NULL""",
    "ALTER TABLE tweets_author ADD PRIMARY KEY (author_id)",
    "ALTER TABLE tweets_byauthor ADD PRIMARY KEY (author_id, id)",
    "ALTER TABLE tweets_byconversation ADD PRIMARY KEY (conversation_id, id)",
    """CREATE INDEX ON tweets_byauthor (author_id, id)
        WHERE deleted_at IS NULL AND NOT imported AND audience <> 'mentioned'""",
    """CREATE UNIQUE INDEX ON tweets_byauthor (author_id, retweet_of_id)
        WHERE deleted_at IS NULL AND retweet_of_id IS NOT NULL""",
    "CREATE INDEX ON tweets_byconversation (conversation_id, reply_to_id, id)",
]
IS_PUBLIC = "deleted_at IS NULL AND retweet_of_id IS NULL AND NOT imported AND audience = 'public'"
# Indexes that only a cluster needs, by name.
INDEXES = {"tweet_in_public": f"tweets_tweet (id) WHERE {IS_PUBLIC}"}

# More ids than this lie on nearly every shard, so naming them would only cost time.
MOST_IDS_NAMED = 1000

_ON_SHARDS = {
    "<by author>": "tweets_byauthor",
    "<in conversation>": """(
        SELECT * FROM tweets_byconversation WHERE conversation_id = %(conversation)s
    ) reply""",
}
_LOCK_AUTHOR = """
    INSERT INTO tweets_author VALUES (%(id)s)
    ON CONFLICT (author_id) DO UPDATE SET author_id = excluded.author_id WHERE false
"""
_ERASE = """
    UPDATE tweets_byauthor SET deleted_at = now() WHERE author_id = %(author)s AND id = ANY(%(ids)s)
"""
_MISCOPIED = """
    WITH tweet AS MATERIALIZED (
        SELECT id, author_id, conversation_id, reply_to_id, deleted_at FROM tweets_tweet
        WHERE id = ANY(%(ids)s)
    ), authored AS MATERIALIZED (
        SELECT id, copy.deleted_at FROM tweet JOIN tweets_byauthor copy USING (author_id, id)
    ), answering AS MATERIALIZED (
        SELECT id FROM tweet JOIN tweets_byconversation USING (conversation_id, id)
    )
    SELECT id FROM tweet LEFT JOIN authored USING (id) LEFT JOIN answering USING (id)
    WHERE authored.id IS NULL OR (authored.deleted_at IS NULL) <> (tweet.deleted_at IS NULL)
        OR (answering.id IS NULL) <> (reply_to_id IS NULL)
"""


def fitted(statement: str) -> str:
    """With a table in place of `<by author>`, and of `<in conversation>` for `conversation`."""
    return _fitted(statement, shards.are_on())


@functools.lru_cache(maxsize=100)
def _fitted(statement: str, is_sharded: bool) -> str:
    kind = type(statement)
    for mark, copy in _ON_SHARDS.items():
        statement = statement.replace(mark, copy if is_sharded else "tweets_tweet")
    return kind(statement)


def only_shards_of(column: str, ids: Collection[int]) -> str:
    """For a correlated subquery, which Citus sends to every shard unless it too names the ids."""
    if not 0 < len(ids) <= MOST_IDS_NAMED:
        return ""
    listed = ",".join(f"{each:d}" for each in ids)
    # The OR hides the list from the index, which would sort it again for each outer row.
    return f"AND ({column} = ANY('{{{listed}}}'::bigint[]) OR {column} = {min(ids):d})"


def lock_author(author_id: int) -> None:
    """The author's last write lets go of the coordinator's lock before its shard has committed."""
    sql.execute(_LOCK_AUTHOR, id=author_id)


def add_copies(author_id: int, tweets: list[dict[str, object]]) -> None:
    """Each has at least the copies' columns, less those that are null."""
    rows = [{"author_id": author_id, **tweet} for tweet in tweets]
    _insert("tweets_byauthor", _BY_AUTHOR, rows)
    _insert("tweets_byconversation", _BY_CONVERSATION, [row for row in rows if row["reply_to_id"]])


def _insert(table: str, columns: str, rows: list[dict[str, object]]) -> None:
    names = columns.split(", ")
    sql.insert(table, names, [[row.get(name) for name in names] for row in rows])


def erase_copies(author_id: int, tweet_ids: list[int]) -> None:
    sql.execute(_ERASE, author=author_id, ids=tweet_ids)


def count_miscopied(tweet_ids: list[int]) -> int:
    """Those that differ are read again, in case a write was half way through its commit."""
    suspects = sql.column(_MISCOPIED, ids=tweet_ids)
    shards.await_commits()
    return len(sql.column(_MISCOPIED, ids=suspects))
