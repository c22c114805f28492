"""Release 1 left deleted accounts' notifications behind. The job waits until it has stopped."""

from django.db import migrations

SWEEP = """
    INSERT INTO outbox_job (handler, queue, event)
    SELECT 'accounts.sweep_all', 'held', '{"type": "EverySweepDue"}'
    WHERE EXISTS (SELECT FROM accounts_user)
"""


class Migration(migrations.Migration):
    dependencies = [("notifications", "0001_initial"), ("outbox", "0001_initial")]

    operations = [migrations.RunSQL([SWEEP], migrations.RunSQL.noop)]
