import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import idgen.fields


class Migration(migrations.Migration):
    dependencies = [
        ("tweets", "0006_hashtag_uses"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="tweet",
            name="audience",
            field=models.TextField(db_default="public"),
        ),
        migrations.AddField(
            model_name="tweet",
            name="language",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.CreateModel(
            name="ConversationEntry",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "user_id",
                        "tweet_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("user_id", models.BigIntegerField()),
                ("tweet_id", models.BigIntegerField(db_index=True)),
                ("conversation_id", models.BigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["conversation_id", "tweet_id"], name="entry_listed")
                ],
            },
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                (
                    "id",
                    idgen.fields.SnowflakeField(editable=False, primary_key=True, serialize=False),
                ),
                ("key", models.TextField()),
                ("last_tweet_id", models.BigIntegerField()),
                ("read_up_to", models.BigIntegerField()),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["user", "last_tweet_id"], name="conversation_listed")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("user", "key"), name="conversation_unique")
                ],
            },
        ),
    ]
