from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0003_actions_by_servers"),
    ]

    operations = [
        migrations.AddField(
            model_name="action",
            name="evidence_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="report",
            name="rules",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AlterField(
            model_name="action",
            name="kind",
            field=models.TextField(
                choices=[
                    ("dismiss", "Dismiss"),
                    ("warn", "Warn"),
                    ("mark_sensitive", "Mark sensitive"),
                    ("take_down", "Take down"),
                    ("limit", "Limit"),
                    ("suspend", "Suspend"),
                    ("verify", "Verify"),
                    ("clear_avatar", "Clear avatar"),
                    ("clear_header", "Clear header"),
                    ("clear_bio", "Clear bio"),
                ]
            ),
        ),
    ]
