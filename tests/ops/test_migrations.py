import io
import threading

import psycopg
import pytest
from django.contrib.postgres.operations import AddConstraintNotValid, AddIndexConcurrently
from django.core.management import CommandError, call_command
from django.db import connection, migrations, models
from django.db.migrations.loader import MigrationLoader

from core import sql
from tests.ops.migration_rules import hazards
from tests.stack.harness import ROOT
from twitter.management.commands import migrate

# Migrations that break a rule and are safe all the same, each with the reason.
EXCUSED = dict.fromkeys(
    [
        "accounts.0002_oauth",
        "moderation.0002_audit_trigger_and_group",
        "search.0002_people",
        "tweets.0002_conversation_index",
        "tweets.0003_index_for_homes",
        "tweets.0004_moderation",
    ],
    "It is part of the first release, so no older code runs beside it.",
) | {"core.0003_releases": "A view takes the place of the table that it renames."}

INDEX = models.Index(fields=["handler"], name="job_handler")
CHECK = models.CheckConstraint(condition=models.Q(attempts__gte=0), name="job_sane")
NEW_MODEL = migrations.CreateModel("New", [("id", models.BigAutoField(primary_key=True))])


def test_every_migration_is_safe_for_the_code_that_still_runs(database):
    loader = MigrationLoader(None)
    ours = {
        f"{app}.{name}": (migration, loader.project_state((app, name), at_end=False))
        for (app, name), migration in loader.disk_migrations.items()
        if (ROOT / app / "migrations").exists() and not migration.initial
    }
    found = {name: hazards(*each) for name, each in ours.items() if name not in EXCUSED}
    assert found
    assert {name: each for name, each in found.items() if each} == {}


def judge(*operations, atomic=True):
    migration = migrations.Migration("9999_planned", "outbox")
    migration.operations, migration.atomic = list(operations), atomic
    return " ".join(hazards(migration, MigrationLoader(None).project_state()))


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        (migrations.RemoveField("job", "last_error"), "drops"),
        (migrations.DeleteModel("job"), "drops"),
        (migrations.RunSQL("alter table outbox_job drop column queue"), "drops"),
        (migrations.RenameField("job", "handler", "name"), "renames"),
        (migrations.AlterModelTable("job", "jobs"), "renames"),
        (migrations.AddField("job", "n", models.IntegerField(default=0)), "db_default"),
        (migrations.AddField("job", "n", models.IntegerField()), "db_default"),
        (migrations.AddField("job", "n", models.IntegerField(null=True, unique=True)), "indexes"),
        (migrations.AlterField("job", "parked_at", models.DateTimeField()), "NOT VALID"),
        (migrations.AlterField("job", "attempts", models.BigIntegerField(db_default=0)), "rewrite"),
        (migrations.AddIndex("job", INDEX), "AddIndexConcurrently"),
        (migrations.AddConstraint("job", CHECK), "AddConstraintNotValid"),
        (migrations.RunSQL("UPDATE outbox_job SET attempts = 0"), "batches"),
    ],
)
def test_an_unsafe_step_is_caught(database, operation, expected):
    assert expected in judge(operation)


def test_the_safe_ways_pass(database):
    column = migrations.AddField("job", "n", models.IntegerField(db_default=0))
    new_index = migrations.AddIndex("new", models.Index(fields=["id"], name="new_id"))
    assert judge(column, AddConstraintNotValid("job", CHECK), NEW_MODEL, new_index) == ""
    assert judge(AddIndexConcurrently("job", INDEX), atomic=False) == ""
    assert "for ever" in judge(column, atomic=False)


def test_a_migration_gives_way_to_a_long_transaction_and_then_goes_through(servers, monkeypatch):
    def run(*target):
        call_command("migrate", "outbox", *target, verbosity=0, stderr=complaints)

    complaints = io.StringIO()
    monkeypatch.setattr(migrate, "PAUSE_SECONDS", 0)
    run("0001")
    details = connection.get_connection_params()
    try:
        with psycopg.connect(**details) as long_reader:
            long_reader.execute("SELECT FROM outbox_job")
            release = threading.Timer(20, long_reader.rollback)  # In case it does not give way.
            release.start()
            with monkeypatch.context() as patch:
                patch.setattr(migrate, "ATTEMPTS", 2)
                with pytest.raises(CommandError, match="stayed in use"):
                    run()
            release.cancel()
    finally:
        run()
    assert complaints.getvalue().count("Trying again") == 2
    assert sql.column("SELECT request_id FROM outbox_job") == []
    assert sql.column("SHOW lock_timeout") == ["0"]
