import django.contrib.postgres.functions
import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("outbox", "0006_delivery"),
    ]

    operations = [
        migrations.CreateModel(
            name="Region",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("holder", models.TextField(db_default="")),
                ("basis", models.TextField(db_default="")),
                ("generation", models.TextField(db_default="")),
                ("lease_end", models.BigIntegerField(db_default=0)),
                (
                    "expires_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                ("committed_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="RegionJob",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("region", models.TextField()),
                ("handler", models.TextField()),
                ("event", models.JSONField()),
                ("is_inline", models.BooleanField()),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.contrib.postgres.functions.TransactionNow()
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["region", "is_inline", "id"], name="region_job_waiting")
                ],
            },
        ),
    ]
