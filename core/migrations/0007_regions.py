from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0006_switch"),
    ]

    operations = [
        migrations.AddField(
            model_name="generation",
            name="resets",
            field=models.IntegerField(db_default=0),
        ),
    ]
