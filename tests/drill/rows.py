"""Holding Postgres's rows to the model, and its counts to its rows."""

from tests.drill import checks

_TWEETS = "SELECT id FROM tweets_tweet WHERE deleted_at IS NULL"
_LIKES = "SELECT username, tweet_id FROM tweets_like JOIN accounts_user u ON u.id = user_id"
_EDGES = """
    SELECT source.username, target.username FROM {table}
    JOIN accounts_user source ON source.id = source_id
    JOIN accounts_user target ON target.id = target_id
    WHERE source_id = ANY(%(ids)s)
"""
# In a form that Citus runs too.
_MISCOUNTED_TWEETS = """
    SELECT DISTINCT id FROM (
        SELECT tweet_id id, 'likes' kind, -likes n FROM tweets_countershard
        UNION ALL SELECT tweet_id, 'retweets', -retweets FROM tweets_countershard
        UNION ALL SELECT tweet_id, 'replies', -replies FROM tweets_countershard
        UNION ALL SELECT tweet_id, 'likes', 1 FROM tweets_like
        UNION ALL SELECT retweet_of_id, 'retweets', 1 FROM tweets_tweet WHERE deleted_at IS NULL
        UNION ALL SELECT reply_to_id, 'replies', 1 FROM tweets_tweet WHERE deleted_at IS NULL
    ) counted WHERE id IS NOT NULL GROUP BY id, kind HAVING sum(n) <> 0
"""
_MISCOUNTED_ACCOUNTS = """
    WITH live AS MATERIALIZED (SELECT author_id FROM tweets_tweet WHERE deleted_at IS NULL)
    SELECT username FROM accounts_user u
    WHERE id = ANY(%(ids)s) AND (follower_count, following_count, tweet_count) <> (
        (SELECT count(*) FROM accounts_follow WHERE target_id = u.id),
        (SELECT count(*) FROM accounts_follow WHERE source_id = u.id),
        (SELECT count(*) FROM live WHERE author_id = u.id)
    )
"""
_PARKED = "SELECT handler, last_error FROM outbox_job WHERE parked_at IS NOT NULL"


def at_rest(model, sql, account_ids):
    tweets = [(model.entries[name].id,) for (name,) in model.all("exists")]
    yield from checks.same("The table of tweets", tweets, sql(_TWEETS))
    likes = [(actor, model.entries[name].id) for actor, name in model.all("likes")]
    yield from checks.same("The table of likes", likes, sql(_LIKES))
    for kind, table in [("follows", "accounts_follow"), ("blocks", "accounts_block")]:
        found = sql(_EDGES.format(table=table), ids=account_ids)
        yield from checks.same(f"The table of {kind}", model.all(kind), found)
    yield from miscounted(sql, account_ids)
    for handler, error in sql(_PARKED):
        yield f"A job for {handler} was parked: {error}"


def miscounted(sql, account_ids):
    for (what,) in sql(_MISCOUNTED_TWEETS) + sql(_MISCOUNTED_ACCOUNTS, ids=account_ids):
        yield f"The counts of {what} differ from its rows"
