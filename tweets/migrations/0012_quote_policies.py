from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tweets", "0011_revisions"),
    ]

    operations = [
        migrations.AddField(
            model_name="tweet",
            name="quote_policy",
            field=models.TextField(db_default="public"),
        ),
        migrations.AddField(
            model_name="tweet",
            name="revoked_quote_of_id",
            field=models.BigIntegerField(null=True),
        ),
    ]
