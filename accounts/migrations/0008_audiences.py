from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0007_mute_expiry_index"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="default_audience",
            field=models.TextField(db_default="public"),
        ),
        migrations.AddField(
            model_name="user",
            name="default_language",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="user",
            name="followers_only_count",
            field=models.IntegerField(db_default=0),
        ),
    ]
