from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0005_policy"),
    ]

    operations = [
        migrations.AlterField(
            model_name="notification",
            name="type",
            field=models.TextField(
                choices=[
                    ("mention", "Mention"),
                    ("reply", "Reply"),
                    ("quote", "Quote"),
                    ("retweet", "Retweet"),
                    ("like", "Like"),
                    ("follow", "Follow"),
                    ("follow_request", "Follow Request"),
                    ("moderation", "Moderation"),
                    ("post", "Post"),
                    ("poll", "Poll"),
                    ("edit", "Edit"),
                    ("quoted_edit", "Quoted Edit"),
                ]
            ),
        ),
    ]
