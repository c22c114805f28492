from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models

INDEX = models.Index(
    fields=["expires_at"], condition=models.Q(expires_at__isnull=False), name="token_expires_at"
)


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("accounts", "0012_metadata_and_token_expiry")]

    operations = [AddIndexConcurrently("token", INDEX)]
