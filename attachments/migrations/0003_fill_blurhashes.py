"""Release 1 made no blurhashes. The job waits until it has stopped, and so misses no upload."""

from django.db import migrations

QUEUE = """
    INSERT INTO outbox_job (handler, queue, event)
    SELECT 'attachments.fill_blurhashes', 'held', '{"type": "BlurhashesDue"}'
    WHERE EXISTS (SELECT FROM accounts_user)
"""


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("attachments", "0002_blurhash_and_focus"),
        ("outbox", "0001_initial"),
    ]

    operations = [migrations.RunSQL([QUEUE], migrations.RunSQL.noop)]
