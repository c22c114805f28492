from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models

INDEX = models.Index(
    fields=["expires_at"], condition=models.Q(expires_at__isnull=False), name="mute_expires_at"
)


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("accounts", "0006_mute_terms")]

    operations = [AddIndexConcurrently("mute", INDEX)]
