from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_releases"),
    ]

    operations = [
        migrations.CreateModel(
            name="CacheLease",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "host", "pid", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("host", models.TextField()),
                ("pid", models.IntegerField()),
                ("version", models.TextField()),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="generation",
            name="postgres_started_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="generation",
            name="shards",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="generation",
            name="timeline",
            field=models.TextField(db_default=""),
        ),
    ]
