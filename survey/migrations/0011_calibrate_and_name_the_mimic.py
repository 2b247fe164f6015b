from django.db import migrations, models
from django.db.migrations.state import StateApps
from django.db.models.functions import Concat


def name_the_first_mimic(apps: StateApps, _editor: object) -> None:
    """A mimic without `model=` now means the newest model. Those stored meant the first."""
    for model in ("Condition", "Game"):
        rows = apps.get_model("survey", model).objects.filter(player__startswith="mimic:")
        rows.exclude(player__contains="model=").update(
            player=Concat("player", models.Value(",model=mimic-1"), output_field=models.TextField())
        )
    for job in apps.get_model("survey", "Job").objects.filter(kind__in=["generate", "likeness"]):
        player = job.parameters.get("player", "")
        if player.startswith("mimic:") and "model=" not in player:
            job.parameters["player"] += ",model=mimic-1"
            job.save(update_fields=["parameters"])


class Migration(migrations.Migration):

    dependencies = [
        ('survey', '0010_note_the_bundled_amateurs'),
    ]

    operations = [
        migrations.AlterField(
            model_name='job',
            name='kind',
            field=models.CharField(choices=[('import', 'Read games'), ('generate', 'Generate games'), ('train', 'Train weights'), ('strength', 'Measure strength'), ('likeness', 'Measure likeness'), ('calibrate', 'Calibrate a player'), ('build', 'Build the study')], max_length=10),
        ),
        migrations.RunPython(name_the_first_mimic, migrations.RunPython.noop),
    ]
