"""`BlockedTerm` moves here from `tweets`, with its table, and gains a column."""

from django.db import migrations, models
from django.db.models.functions import Now

KINDS = [("word", "Word or phrase"), ("domain", "Link domain")]
TERM = migrations.CreateModel(
    name="BlockedTerm",
    fields=[
        (
            "id",
            models.BigAutoField(
                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
            ),
        ),
        ("kind", models.TextField(choices=KINDS)),
        ("text", models.TextField()),
        ("key", models.TextField()),
        ("head", models.TextField()),
        ("created_at", models.DateTimeField(db_default=Now())),
    ],
    options={
        "db_table": "tweets_blockedterm",
        "indexes": [models.Index(fields=["head"], name="blocked_term_by_head")],
        "constraints": [
            models.UniqueConstraint(fields=("kind", "key"), name="blocked_term_unique")
        ],
    },
)


class Migration(migrations.Migration):
    initial = False
    dependencies = [("tweets", "0005_move_blocked_term")]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[TERM]),
        migrations.AddField("blockedterm", "anchor", models.TextField(db_default="")),
    ]
