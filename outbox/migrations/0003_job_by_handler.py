from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models

INDEX = models.Index(
    fields=["handler", "created_at"], condition=models.Q(parked_at=None), name="job_by_handler"
)


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("outbox", "0002_job_request_id")]

    operations = [AddIndexConcurrently("job", INDEX)]
