"""The gate of `core.releases`.

Release 1 knows of no gate, but reads `core_generation` all the time. So that table becomes a view
which checks in on its behalf.
"""

from django.db import migrations, models

# False hides the generation's row, and the caller then reads it again.
CHECK_IN = """
    CREATE FUNCTION core_check_in(release integer) RETURNS boolean LANGUAGE plpgsql AS $$
    DECLARE
        older core_olderrelease;
    BEGIN
        SELECT * INTO older FROM core_olderrelease
        WHERE number = release AND seen_at < clock_timestamp() - interval '1 second'
        FOR UPDATE;
        IF NOT FOUND THEN
            RETURN true;
        ELSIF older.is_shut_out THEN
            RAISE 'This process is older than what the database now holds. Upgrade it.'
            USING ERRCODE = 'cannot_connect_now';
        END IF;
        UPDATE core_olderrelease SET seen_at = clock_timestamp() WHERE number = release;
        IF older.seen_at > clock_timestamp() - interval '5 seconds' THEN
            RETURN true;
        END IF;
        UPDATE core_generations SET name = left(md5(random()::text), 8), server = '';
        RETURN false;
    END $$
"""
VIEW = "CREATE VIEW core_generation AS SELECT * FROM core_generations WHERE core_check_in(1)"
# A new or restored database has no generation yet, and so no process that uses it.
RELEASE_1 = """
    INSERT INTO core_olderrelease (number, seen_at)
    SELECT 1, CASE WHEN EXISTS (SELECT FROM core_generations) THEN now() ELSE 'epoch' END
"""


class Migration(migrations.Migration):
    dependencies = [("core", "0002_tally")]

    operations = [
        migrations.CreateModel(
            name="OlderRelease",
            fields=[
                ("number", models.SmallIntegerField(primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
                ("is_shut_out", models.BooleanField(db_default=False)),
            ],
        ),
        migrations.AlterModelTable(name="generation", table="core_generations"),
        migrations.RunSQL([CHECK_IN], "DROP FUNCTION core_check_in"),
        migrations.RunSQL([VIEW], "DROP VIEW core_generation"),
        migrations.RunSQL([RELEASE_1], migrations.RunSQL.noop),
    ]
