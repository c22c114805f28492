from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("preferences", "0001_initial")]

    operations = [
        AddIndexConcurrently(
            "followedtag", models.Index(fields=["folded"], name="followedtag_followers")
        )
    ]
