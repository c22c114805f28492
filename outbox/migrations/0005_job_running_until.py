from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("outbox", "0004_remove_job_oldest")]

    operations = [migrations.AddField("job", "running_until", models.DateTimeField(null=True))]
