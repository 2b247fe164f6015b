from django.db import migrations
from django.db.migrations.state import StateApps

from survey.domain.games.upgrading import complete_old_study


def complete(apps: StateApps, _editor: object) -> None:
    for study in apps.get_model("survey", "Study").objects.all():
        complete_old_study(study)
        ids = dict(study.conditions.values_list("key", "pk"))
        for job in study.jobs.filter(parameters__has_key="condition"):
            job.parameters["condition_id"] = ids.get(job.parameters["condition"])
            job.save(update_fields=["parameters"])


class Migration(migrations.Migration):
    dependencies = [("survey", "0005_give_conditions_a_source")]

    operations = [migrations.RunPython(complete, migrations.RunPython.noop)]
