"""What a migration may not do while the last release still runs, judged by its SQL."""

import re

import sqlparse
from django.db import connection

# A statement that matches, and the safe way.
RULES = {
    r"\bDROP (TABLE|COLUMN)\b": "drops what old code reads: stop using it one release earlier",
    r"^ALTER TABLE .*\bRENAME\b(?! CONSTRAINT)": "renames what old code reads: use db_column",
    r"\bALTER COLUMN \S+ (SET DATA )?TYPE\b": "rewrites the table: add a column",
    r"\bSET NOT NULL\b": "scans the table under a lock: add a NOT VALID check",
    r"\bDROP DEFAULT\b": "fails old code's inserts: use db_default",
    r"\bADD COLUMN (?!.*\bDEFAULT\b).*\bNOT NULL\b": "fails old code's inserts: use db_default",
    r"\bADD COLUMN .*\b(STORED|IDENTITY|UNIQUE|PRIMARY KEY|RANDOM|GEN_RANDOM_UUID)\b": (
        "rewrites or indexes the table under a lock: add a plain column, and fill it in batches"
    ),
    r"^CREATE (UNIQUE )?INDEX (?!CONCURRENTLY)": "blocks writes: use AddIndexConcurrently",
    r"\bADD CONSTRAINT (?!.*\b(NOT VALID|USING INDEX)\b)": (
        "scans the table under a lock: use AddConstraintNotValid, and validate it later"
    ),
    r"^(UPDATE|DELETE|TRUNCATE|LOCK)\b": "locks a whole table's rows: use a job, in batches",
}
_TARGET = re.compile(r'^(?:ALTER TABLE|CREATE .*?\bON|UPDATE|DELETE FROM) "?(\w+)')
# These hold nobody up. Only a transaction gets `twite migrate`'s lock time-out.
_SAFE_OUTSIDE_A_TRANSACTION = re.compile(r"\bINDEX CONCURRENTLY\b|\bVALIDATE CONSTRAINT\b")


def hazards(migration, state):
    """`state` is the project's just before the migration."""
    with connection.schema_editor(collect_sql=True, atomic=migration.atomic) as editor:
        migration.apply(state, editor, collect_sql=True)
    script = sqlparse.format("\n".join(editor.collected_sql), strip_comments=True)
    found, new_tables = [], set()
    for text in sqlparse.split(script):
        statement = " ".join(re.sub(r'"\w+"', lambda m: m[0].lower(), text.upper()).split())
        new_tables.update(re.findall(r'^CREATE TABLE "?(\w+)', statement))
        if (target := _TARGET.match(statement)) and target[1] in new_tables:
            continue
        found += [f"{text} {why}" for rule, why in RULES.items() if re.search(rule, statement)]
        if not migration.atomic and not _SAFE_OUTSIDE_A_TRANSACTION.search(statement):
            found.append(f"{text} would wait for its lock for ever: move it to an atomic migration")
    return found
