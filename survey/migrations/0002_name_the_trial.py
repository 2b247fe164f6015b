import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("survey", "0001_initial")]

    operations = [
        migrations.RenameModel("Assignment", "Trial"),
        migrations.RenameField("rating", "assignment", "trial"),
        migrations.RenameField("game", "drag", "played_on"),
        migrations.AlterField(
            "trial",
            "game",
            models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="trials",
                to="survey.game",
            ),
        ),
        migrations.AlterField(
            "trial",
            "participant",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="trials",
                to="survey.participant",
            ),
        ),
    ]
