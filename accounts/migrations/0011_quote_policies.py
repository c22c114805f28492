from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0010_recovery_codes"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="default_quote_policy",
            field=models.TextField(db_default="public"),
        ),
        migrations.AddField(
            model_name="user",
            name="default_sensitive",
            field=models.BooleanField(db_default=False),
        ),
    ]
