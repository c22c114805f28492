from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tweets", "0009_polls_and_scheduled_tweets"),
    ]

    operations = [
        migrations.CreateModel(
            name="TweetVersion",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tweet_id",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("tweet_id", models.BigIntegerField()),
                ("number", models.SmallIntegerField()),
                ("created_at", models.DateTimeField()),
                ("text", models.TextField(blank=True)),
                ("entities", models.JSONField(null=True)),
                ("content_warning", models.TextField(blank=True)),
                ("sensitive", models.BooleanField()),
                ("language", models.TextField(blank=True)),
                ("poll", models.JSONField(null=True)),
                ("media", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="tweet",
            name="edited_at",
            field=models.DateTimeField(null=True),
        ),
    ]
