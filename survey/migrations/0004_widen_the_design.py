"""Live studies, stopping and exclusion rules, and names that are given only once."""

import re
from string import ascii_uppercase

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models
from django.db.migrations.state import StateApps
from django.db.models import Max


def remember_numbers(apps: StateApps, _editor: object) -> None:
    """Deleted games and links live on in the selection record, the jobs and the log."""
    for study in apps.get_model("survey", "Study").objects.all():
        games = [study.games.aggregate(last=Max("number"))["last"] or 0]
        for step in study.provenance:
            games += map(int, re.findall(r"\d+", " ".join(step.get("games", []))))
        for result in study.jobs.values_list("result", flat=True):
            games += [last for _first, last in result.get("numbers", [])]
        people = [study.participants.aggregate(last=Max("number"))["last"] or 0]
        for detail in study.log.filter(action="uninvited").values_list("detail", flat=True):
            people += map(int, re.findall(r"\d+", detail))
        study.last_game_number, study.last_participant_number = max(games), max(people)
        study.save(update_fields=["last_game_number", "last_participant_number"])


def fix_letters(apps: StateApps, _editor: object) -> None:
    """Each rater keeps the letter that the results give them today."""
    for study in apps.get_model("survey", "Study").objects.all():
        others = study.groups.exclude(key="professional").order_by("order", "id")
        suffixes = {group.key: str(n) if n > 1 else "" for n, group in enumerate(others, 1)}
        raters = study.participants.filter(preview=False, withdrawn_at=None).exclude(step="consent")
        for rater in raters.select_related("group").order_by("number"):
            key = rater.group.key
            number = study.letters_given[key] = study.letters_given.get(key, 0) + 1
            while number:
                number, digit = divmod(number - 1, len(ascii_uppercase))
                rater.letter = ascii_uppercase[digit] + rater.letter
            rater.letter = rater.letter + suffixes[key] if key in suffixes else rater.letter.lower()
            rater.save(update_fields=["letter"])
        study.save(update_fields=["letters_given"])


def split_addresses(apps: StateApps, _editor: object) -> None:
    people = apps.get_model("survey", "Participant").objects
    for person in list(people.filter(invitation_name__contains="@")):
        text = person.invitation_name
        if match := re.fullmatch(r"(.*) <([^<>]+@[^<>]+)>|()([^\s@]+@[^\s@]+)", text):
            person.invitation_name, person.invitation_email = match[1] or "", match[2] or match[4]
            person.save(update_fields=["invitation_name", "invitation_email"])


def forget_reasons_of_the_erased(apps: StateApps, _editor: object) -> None:
    entries = apps.get_model("survey", "LogEntry").objects.filter(action="excluded")
    erased = apps.get_model("survey", "Participant").objects.exclude(withdrawn_at=None)
    for study, number in list(erased.values_list("study", "number")):
        label = f"p{number:03}"
        entries.filter(study=study, detail__startswith=f"{label}: ").update(detail=label)


class Migration(migrations.Migration):

    dependencies = [
        ('survey', '0003_store_the_whole_record'),
    ]

    operations = [
        migrations.CreateModel(
            name='FormReceipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=64, unique=True)),
                ('location', models.TextField(blank=True)),
                ('at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name='participant',
            name='invitation_email',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='participant',
            name='letter',
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name='participant',
            name='quiz_answers',
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='study',
            name='applied_exclusions',
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name='study',
            name='blinding_at_opening',
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='study',
            name='byoyomi_seconds',
            field=models.PositiveSmallIntegerField(default=10),
        ),
        migrations.AddField(
            model_name='study',
            name='catch_games',
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='study',
            name='hide_future_moves',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='study',
            name='kind',
            field=models.CharField(choices=[('replay', 'Replayed games'), ('live', 'Live games')], default='replay', max_length=10),
        ),
        migrations.AddField(
            model_name='study',
            name='last_game_number',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='study',
            name='last_participant_number',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='study',
            name='letters_given',
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name='study',
            name='main_seconds',
            field=models.PositiveSmallIntegerField(default=300),
        ),
        migrations.AddField(
            model_name='study',
            name='quiz',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='study',
            name='round_size',
            field=models.PositiveSmallIntegerField(default=6),
        ),
        migrations.AddField(
            model_name='study',
            name='sharing_required',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='study',
            name='stop_after_raters',
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='study',
            name='stop_on',
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='study',
            name='strength_matching',
            field=models.CharField(blank=True, choices=[('strength', 'Equal strength: the engines score evenly against each other'), ('accuracy', "Equal accuracy: their moves lose as much as the people's")], max_length=10),
        ),
        migrations.AddField(
            model_name='study',
            name='trials_each',
            field=models.PositiveSmallIntegerField(default=4),
        ),
        migrations.AlterField(
            model_name='logentry',
            name='action',
            field=models.CharField(choices=[('created', 'Created the study'), ('cloned', 'Made the study as a copy'), ('imported', 'Imported the study'), ('design_changed', 'Changed the design'), ('games_changed', 'Changed the games'), ('opened', 'Opened the study'), ('closed', 'Closed the study'), ('reopened', 'Reopened the study'), ('invited', 'Made personal links'), ('open_link_changed', 'Changed the open link'), ('revoked', 'Revoked a link'), ('reissued', 'Reissued a link'), ('uninvited', 'Deleted an unused link'), ('regrouped', "Set a participant's group"), ('excluded', 'Excluded a participant'), ('included', 'Undid an exclusion'), ('erased', "Erased a participant's answers"), ('roster_updated', 'Corrected a name or address from a roster'), ('round_started', 'Started a round'), ('game_ended', 'Ended a live game'), ('games_sent', 'Sent live games to another study'), ('exported', 'Exported data'), ('owner_added', 'Added an owner'), ('owner_removed', 'Removed an owner'), ('coder_added', 'Added a coder'), ('coder_removed', 'Removed a coder'), ('codes_set_aside', "Set a coder's codes aside"), ('codes_counted', "Counted a coder's codes again"), ('codebook_changed', 'Changed the codebook'), ('suggestions_shown', 'Showed suggestions to coders'), ('suggestions_hidden', 'Hid suggestions from coders')], max_length=40),
        ),
        migrations.AlterField(
            model_name='participant',
            name='step',
            field=models.CharField(choices=[('consent', 'Consent'), ('pre', 'First questionnaire'), ('quiz', 'Board questions'), ('play', 'Playing'), ('game', 'Games'), ('post', 'Last questionnaire'), ('done', 'Finished')], default='consent', max_length=10),
        ),
        migrations.AlterField(
            model_name='question',
            name='kind',
            field=models.CharField(choices=[('text', 'Text'), ('number', 'Number'), ('single', 'Single choice'), ('multiple', 'Multiple choice'), ('scale', 'Five-point scale')], default='text', max_length=10),
        ),
        migrations.AlterField(
            model_name='question',
            name='stage',
            field=models.CharField(choices=[('pre', 'Before the games'), ('trial', 'With each game'), ('post', 'After the games')], max_length=10),
        ),
        migrations.CreateModel(
            name='ErasedPerson',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='erased', to='survey.study')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('study', 'digest'), name='erased_digest')],
            },
        ),
        migrations.RunPython(remember_numbers, migrations.RunPython.noop),
        migrations.RunPython(fix_letters, migrations.RunPython.noop),
        migrations.RunPython(split_addresses, migrations.RunPython.noop),
        migrations.RunPython(forget_reasons_of_the_erased, migrations.RunPython.noop),
    ]
