from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0011_quote_policies"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="expires_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="token",
            name="server_key_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="metadata",
            field=models.TextField(blank=True, db_default=""),
        ),
    ]
