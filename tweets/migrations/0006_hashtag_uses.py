from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tweets", "0005_move_blocked_term"),
    ]

    operations = [
        migrations.CreateModel(
            name="HashtagBackfill",
            fields=[
                ("seen_at", models.DateTimeField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="HashtagUse",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tag",
                        "tweet_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("tag", models.BigIntegerField()),
                ("tweet_id", models.BigIntegerField()),
            ],
        ),
    ]
