from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models

INDEX = models.Index(fields=["anchor"], name="blocked_term_by_anchor")


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("blocklist", "0001_moved")]

    operations = [AddIndexConcurrently("blockedterm", INDEX)]
