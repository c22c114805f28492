from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tweets", "0012_quote_policies"),
    ]

    operations = [
        migrations.AddField(
            model_name="tweet",
            name="metadata",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="tweetversion",
            name="metadata",
            field=models.TextField(blank=True, db_default=""),
        ),
    ]
