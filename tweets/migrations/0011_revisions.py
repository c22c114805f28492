import django.contrib.postgres.fields
from django.db import migrations, models

import idgen.fields


class Migration(migrations.Migration):
    dependencies = [
        ("tweets", "0010_edits"),
    ]

    operations = [
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    idgen.fields.SnowflakeField(editable=False, primary_key=True, serialize=False),
                ),
                ("tweet_id", models.BigIntegerField()),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
                (
                    "mentioned",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
