from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0013_token_expiry_index")]

    operations = [
        migrations.AddField(
            "user", "in_directory", models.BooleanField(default=False, db_default=False)
        )
    ]
