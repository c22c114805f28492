from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("accounts", "0014_in_directory")]

    operations = [
        AddIndexConcurrently(
            "user",
            models.Index(
                fields=["id"], condition=models.Q(in_directory=True), name="user_in_directory"
            ),
        )
    ]
