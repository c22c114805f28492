"""Backups of a sharded site. The workers' rows lie beside the dump, which has the rest.

pg_dump would see each worker at a moment of its own. A backup is always restored to one server.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

from core.postgres import citus
from tweets.store import layout
from twitter.backup import archive, dump
from twitter.sharding.cluster import TABLES, Database

DUMP_OPTIONS = [
    "--exclude-extension=citus*",
    *(f"--exclude-table-data={table}" for table in (*TABLES, *layout.COPIES, citus.PROBE)),
]
_UNSHARD = f"""
    DO $$ DECLARE next text; BEGIN
        FOREACH next IN ARRAY ARRAY(SELECT statement FROM {citus.WAY_BACK} ORDER BY step) LOOP
            EXECUTE next;
        END LOOP;
    END $$;
    DROP TABLE {citus.WAY_BACK};
"""


@contextmanager
def one_moment(database: Database, url: str) -> Iterator[None]:
    """Hold commits back while the open transaction takes its snapshot on every server."""
    with dump.connect(url) as gate, dump.connect(url) as watcher, gate.transaction():
        gate.execute("SET LOCAL lock_timeout = '2s'")
        gate.execute(f"LOCK TABLE {citus.COMMIT_GATE} IN SHARE MODE")
        citus.await_commits(watcher)
        # One connection to each worker, and so one snapshot.
        database.execute("SET LOCAL citus.multi_shard_modify_mode = sequential")
        yield
        database.execute(f"SELECT count(*) FROM {citus.PROBE}")


def save(database: Database, backup: ZipFile) -> None:
    for table in TABLES:
        with (
            archive.add(backup, archive.rows_of(table), is_compressed=True) as to,
            database.cursor().copy(f"COPY {table} TO STDOUT") as rows,
        ):
            for chunk in rows:
                to.write(chunk)


def load(programs: Path, url: str, backup: ZipFile, tables: list[str]) -> None:
    """All of it or nothing: without its last line, the script commits nothing."""
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--output=/dev/null"]
    with dump.running(programs / "psql", url, options) as psql:
        assert psql.stdin
        with suppress(BrokenPipeError), psql.stdin as script:  # It has failed, and will say why.
            script.write(b"BEGIN;\n")
            script.flush()
            with backup.open(archive.DATABASE) as source:
                dump.write_script(programs / "pg_restore", source, script)
            script.write(b"RESET search_path;\n")
            for table in tables:
                script.write(f"COPY {table} FROM STDIN;\n".encode())
                with backup.open(archive.rows_of(table)) as rows:
                    shutil.copyfileobj(rows, script, archive.CHUNK)
                script.write(b"\\.\n")
            script.write(f"SET CONSTRAINTS ALL IMMEDIATE; {_UNSHARD} COMMIT;\n".encode())
