from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("attachments", "0004_scheduled_use"),
    ]

    operations = [
        migrations.AddField(
            model_name="attachment",
            name="was_posted",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="attachment",
            name="use",
            field=models.TextField(
                choices=[
                    ("unused", "Unused"),
                    ("tweet", "Tweet"),
                    ("scheduled", "Scheduled"),
                    ("history", "History"),
                    ("avatar", "Avatar"),
                    ("header", "Header"),
                    ("discarded", "Discarded"),
                ],
                default="unused",
            ),
        ),
    ]
