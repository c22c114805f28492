"""`BlockedTerm` moves to `blocklist`. Its table stays as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tweets", "0004_moderation")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel("BlockedTerm")]
        )
    ]
