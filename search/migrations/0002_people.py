from django.db import migrations

# A name's words, without case or accents. Each Han or Hangul character counts as a word, because
# those names have no space between their parts.
WORDS = r"""
    CREATE FUNCTION search_name_words(name text) RETURNS text[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN array_remove(regexp_split_to_array(
        CASE WHEN octet_length(name) = length(name) THEN lower(name COLLATE "C") COLLATE "default" ELSE
            regexp_replace(
                replace(replace(replace(translate(
                    lower(normalize(regexp_replace(
                        normalize(name, NFKD),
                        '[\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200b-\u200f\ufe00-\ufe0f]',
                        '', 'g'
                    ), NFC)),
                    U&'\00f8\0142\0111\0127\0131\03c2', U&'oldhi\03c3'
                ), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'),
                '[\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]', ' \& ', 'g'
            )
        END,
        '[\x01-/:-@[-`{-\u00bf\u2000-\u2bff\u3000-\u3004\u3008-\u3020\u30fb\U0001f000-\U0001faff]+'
    ), '')
"""
# Every prefix is a key of its own. A prefix scan of the index would visit each name under it.
PREFIXES = """
    CREATE FUNCTION search_name_prefixes(username text, display_name text) RETURNS text[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000
    RETURN ARRAY(
        SELECT left(word, generate_series(1, least(length(word), 50)))
        FROM unnest(search_name_words(username || ' ' || display_name)) word
    )
"""
# Neither names a count, which would make every follow and tweet rewrite the account's indexes.
INDEX = """
    CREATE INDEX {name} ON accounts_user USING gin (search_name_prefixes(username, display_name))
    WITH (gin_pending_list_limit = 512) {where}
"""


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial"), ("accounts", "0001_initial")]

    operations = [
        migrations.RunSQL([WORDS], "DROP FUNCTION search_name_words"),
        migrations.RunSQL([PREFIXES], "DROP FUNCTION search_name_prefixes"),
        migrations.RunSQL(INDEX.format(name="search_people", where=""), "DROP INDEX search_people"),
        migrations.RunSQL(
            INDEX.format(name="search_prominent_people", where="WHERE verified OR delivery <> 0"),
            "DROP INDEX search_prominent_people",
        ),
    ]
