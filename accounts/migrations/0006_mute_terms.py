from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0005_letter_fault")]

    operations = [
        migrations.AddField("user", "preferences_version", models.BigIntegerField(db_default=0)),
        migrations.AddField("mute", "expires_at", models.DateTimeField(null=True)),
        migrations.AddField("mute", "notifications", models.BooleanField(db_default=True)),
    ]
