from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_sent_forms"),
    ]

    operations = [
        migrations.CreateModel(
            name="Switch",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
            ],
        ),
    ]
