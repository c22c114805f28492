"""A migration must also run on a site that is sharded already, where Citus refuses some keys."""

import re

import pytest
from django.db import connection, transaction

from twitter.sharding import constraints

# Made before any site could be sharded, so `twite shard` drops them. This list must never change.
# Give a new foreign key `db_constraint=False`, and put the column by which its table is sharded
# in a new unique key.
DROPPED_BY_SHARDING = {
    "moderation_case_tweet_id_63dd7fe8_fk_tweets_tweet_id",
    "notifications_notification_tweet_id_aef560c8_fk_tweets_tweet_id",
    "tweet_one_retweet_each",
    "tweets_bookmark_pkey",
    "tweets_bookmark_tweet_id_c19dc31b_fk_tweets_tweet_id",
    "tweets_bookmark_user_id_9611b7ec_fk_accounts_user_id",
    "tweets_idempotencykey_tweet_id_43fc24f1_fk_tweets_tweet_id",
    "tweets_like_pkey",
    "tweets_like_tweet_id_432f589a_fk_tweets_tweet_id",
    "tweets_like_user_id_2326e08f_fk_accounts_user_id",
    "tweets_tweet_author_id_be2571cc_fk_accounts_user_id",
    "tweets_tweet_quote_of_id_07ab3957_fk_tweets_tweet_id",
    "tweets_tweet_reply_to_id_5c7b6a22_fk_tweets_tweet_id",
    "tweets_tweet_retweet_of_id_0ce6cfd5_fk_tweets_tweet_id",
}


def refused_by_citus(*changes):
    with transaction.atomic():
        for change in changes:
            connection.connection.execute(change)
        ways_back = " ".join(constraints.loosen(connection.connection))
        transaction.set_rollback(True)
    return set(re.findall(r'(?:ADD CONSTRAINT|UNIQUE INDEX) "?(\w+)', ways_back))


def test_no_migration_adds_a_key_that_citus_refuses(database):
    assert refused_by_citus() == DROPPED_BY_SHARDING


@pytest.mark.parametrize(
    "change",
    [
        "CREATE TABLE planned (id bigint CONSTRAINT new_key REFERENCES tweets_tweet)",
        "ALTER TABLE tweets_like ADD app bigint CONSTRAINT new_key REFERENCES accounts_user",
        "ALTER TABLE tweets_like ADD seen_in bigint CONSTRAINT new_key REFERENCES tweets_tweet",
        "ALTER TABLE search_entry ADD slug text CONSTRAINT new_key UNIQUE",
        "ALTER TABLE tweets_tweet ADD slug text; CREATE UNIQUE INDEX new_key ON tweets_tweet(slug)",
    ],
)
def test_such_a_key_is_caught(database, change):
    assert refused_by_citus(change) - DROPPED_BY_SHARDING == {"new_key"}
