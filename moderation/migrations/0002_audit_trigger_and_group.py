from typing import Any

from django.db import migrations

APPEND_ONLY = """
    CREATE FUNCTION moderation_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        RAISE EXCEPTION 'The audit log is append-only.' USING ERRCODE = 'restrict_violation';
    END $$;
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON moderation_auditentry
        FOR EACH STATEMENT EXECUTE FUNCTION moderation_refuse_change();
"""


def make_group(apps: Any, schema_editor: Any) -> None:
    # Django makes permissions only after the last migration, and keeps one that it finds.
    case, _ = apps.get_model("contenttypes", "ContentType").objects.get_or_create(
        app_label="moderation", model="case"
    )
    permission, _ = apps.get_model("auth", "Permission").objects.get_or_create(
        content_type=case, codename="moderate", defaults={"name": "Can moderate"}
    )
    group, _ = apps.get_model("auth", "Group").objects.get_or_create(name="Moderator")
    group.permissions.add(permission)


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("moderation", "0001_initial"),
    ]

    operations = [
        migrations.RunSQL([APPEND_ONLY], "DROP FUNCTION moderation_refuse_change() CASCADE"),
        migrations.RunPython(make_group, migrations.RunPython.noop),
    ]
