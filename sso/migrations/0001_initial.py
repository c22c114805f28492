import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Trip",
            fields=[
                ("state", models.TextField(primary_key=True, serialize=False)),
                ("browser", models.TextField()),
                ("nonce", models.TextField()),
                ("verifier", models.TextField()),
                (
                    "purpose",
                    models.TextField(
                        choices=[("sign_in", "Sign In"), ("link", "Link"), ("confirm", "Confirm")]
                    ),
                ),
                ("token_id", models.BigIntegerField(null=True)),
                ("next_path", models.TextField()),
                ("unsent", models.TextField()),
                ("person", models.JSONField(null=True)),
                ("started_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.TextField()),
                ("subject", models.TextField()),
                ("label", models.TextField()),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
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
                "constraints": [
                    models.UniqueConstraint(
                        fields=("issuer", "subject"), name="identity_one_account"
                    ),
                    models.UniqueConstraint(
                        fields=("user", "issuer"), name="identity_one_for_account"
                    ),
                ],
            },
        ),
    ]
