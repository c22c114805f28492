"""Dropping the constraints that Citus cannot keep, and noting how to put each one back.

They are found in the catalogue, so that a new table needs no entry here.
"""

from psycopg.sql import SQL, Identifier

from core.postgres import citus
from twitter.sharding.cluster import TABLES, Database

_COLUMNS = "ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = {} AND attnum = ANY({}))"
_CONSTRAINTS = f"""
    SELECT conname, contype, pg_get_constraintdef(oid),
        conrelid::regclass::text, {_COLUMNS.format("conrelid", "conkey")},
        confrelid::regclass::text, {_COLUMNS.format("confrelid", "confkey")}
    FROM pg_constraint WHERE contype IN ('f', 'p', 'u')
        AND ARRAY[conrelid, confrelid] && %s::regclass[]::oid[]
    ORDER BY contype, conname
"""
_UNIQUE_INDEXES = f"""
    SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid),
        indrelid::regclass::text, {_COLUMNS.format("indrelid", "indkey")}
    FROM pg_index WHERE indisunique AND indrelid = ANY(%s::regclass[])
"""


def loosen(database: Database) -> list[str]:
    """Returns the statements that undo it, in the order to run them."""
    undo = []
    for name, kind, definition, table, columns, target, target_columns in database.execute(
        _CONSTRAINTS, [list(TABLES)]
    ).fetchall():
        if kind == "f":
            can_stay = (columns, target_columns) == ([TABLES.get(table)], [TABLES.get(target)])
        else:
            can_stay = TABLES[table] in columns
        if can_stay:
            continue
        alter = SQL("ALTER TABLE {} ").format(Identifier(table)).as_string()
        named = SQL("CONSTRAINT {}").format(Identifier(name)).as_string()
        database.execute(f"{alter} DROP {named}")
        undo.append(f"{alter} ADD {named} {definition}")
        if kind == "p":  # Moving a shard needs a key.
            key = SQL(", ").join(map(Identifier, [TABLES[table], *columns])).as_string()
            database.execute(f"{alter} ADD {named} PRIMARY KEY ({key})")
            undo.append(f"{alter} DROP {named}")
    for name, definition, table, columns in database.execute(
        _UNIQUE_INDEXES, [list(TABLES)]
    ).fetchall():
        if TABLES[table] not in columns:
            database.execute(f"DROP INDEX {name}")
            undo.append(definition)
    return undo[::-1]


def note_way_back(database: Database, statements: list[str]) -> None:
    database.execute(f"CREATE TABLE {citus.WAY_BACK} (step int PRIMARY KEY, statement text)")
    with database.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {citus.WAY_BACK} VALUES (%s, %s)", enumerate(statements))
