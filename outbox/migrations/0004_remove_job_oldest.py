from django.contrib.postgres.operations import RemoveIndexConcurrently
from django.db import migrations


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("outbox", "0003_job_by_handler")]

    operations = [RemoveIndexConcurrently("job", "job_oldest")]
