import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0015_directory_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="ServerKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("private_pem", models.TextField()),
                ("public", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sealed_token", models.TextField()),
                ("endpoint", models.TextField()),
                ("p256dh", models.BinaryField()),
                ("auth", models.BinaryField()),
                ("is_standard", models.BooleanField()),
                (
                    "alerts",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "policy",
                    models.TextField(
                        choices=[
                            ("all", "All"),
                            ("followed", "Followed"),
                            ("follower", "Follower"),
                            ("none", "None"),
                        ]
                    ),
                ),
                (
                    "recent_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                (
                    "token",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.token",
                    ),
                ),
            ],
        ),
        migrations.RunSQL(
            "ALTER TABLE push_subscription ADD CONSTRAINT subscription_ends_with_token "
            "FOREIGN KEY (token_id) REFERENCES accounts_token (id) ON DELETE CASCADE",
            migrations.RunSQL.noop,
        ),
    ]
