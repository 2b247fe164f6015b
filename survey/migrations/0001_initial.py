import django.db.models.deletion
import django.utils.timezone
import survey.models.study
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Attempt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(db_index=True, max_length=64)),
                ('expires_at', models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name='Coder',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('name', models.CharField(blank=True, max_length=100)),
                ('token', models.CharField(default=survey.models.study.new_token, max_length=64, unique=True)),
                ('revoked', models.BooleanField(default=False)),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='Condition',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.SlugField()),
                ('planned_games', models.PositiveSmallIntegerField(default=5)),
                ('order', models.PositiveSmallIntegerField(default=0)),
            ],
            options={
                'ordering': ['order', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Participant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('token', models.CharField(default=survey.models.study.new_token, max_length=64, unique=True)),
                ('group_self_declared', models.BooleanField(default=False)),
                ('invitation_name', models.TextField(blank=True)),
                ('external_id', models.CharField(blank=True, max_length=200)),
                ('preview', models.BooleanField(default=False)),
                ('revoked', models.BooleanField(default=False)),
                ('step', models.CharField(choices=[('consent', 'Consent'), ('pre', 'First questionnaire'), ('game', 'Games'), ('post', 'Last questionnaire'), ('done', 'Finished')], default='consent', max_length=10)),
                ('game_count', models.PositiveSmallIntegerField(default=0)),
                ('rated_count', models.PositiveSmallIntegerField(default=0)),
                ('practised', models.BooleanField(default=False)),
                ('draft', models.JSONField(blank=True, null=True)),
                ('activity', models.JSONField(blank=True, null=True)),
                ('consented_at', models.DateTimeField(blank=True, null=True)),
                ('consent_version', models.CharField(blank=True, max_length=64)),
                ('consent_language', models.CharField(blank=True, max_length=10)),
                ('may_quote', models.BooleanField(default=False)),
                ('may_share', models.BooleanField(default=False)),
                ('strength_scale', models.CharField(blank=True, choices=[('club24', 'Shogi Club 24 rating'), ('wars', 'Shogi Wars rank'), ('amateur_dan', 'Amateur rank'), ('professional', 'Professional rank')], max_length=20)),
                ('strength', models.IntegerField(blank=True, null=True)),
                ('exclusion_reason', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('last_active_at', models.DateTimeField(blank=True, null=True)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('withdrawn_at', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='Question',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stage', models.CharField(choices=[('pre', 'Before the games'), ('post', 'After the games')], max_length=4)),
                ('key', models.SlugField()),
                ('kind', models.CharField(choices=[('text', 'Text'), ('number', 'Number'), ('single', 'Single choice'), ('multiple', 'Multiple choice')], default='text', max_length=10)),
                ('required', models.BooleanField(default=False)),
                ('prompt', models.JSONField(default=dict)),
                ('choices', models.JSONField(blank=True, default=list)),
                ('order', models.PositiveSmallIntegerField(default=0)),
            ],
            options={
                'ordering': ['order', 'id'],
            },
        ),
        migrations.CreateModel(
            name='RaterGroup',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.SlugField()),
                ('label', models.JSONField(default=dict)),
                ('planned_raters', models.PositiveSmallIntegerField(default=5)),
                ('order', models.PositiveSmallIntegerField(default=0)),
            ],
            options={
                'ordering': ['order', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Game',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('pool', 'In the pool'), ('rated', 'To be rated'), ('practice', 'Practice')], default='pool', max_length=10)),
                ('number', models.PositiveIntegerField()),
                ('start_sfen', models.CharField(max_length=200)),
                ('moves', models.JSONField()),
                ('notation', models.JSONField()),
                ('length', models.PositiveSmallIntegerField()),
                ('cut_at', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('fingerprint', models.CharField(max_length=64)),
                ('black_name', models.TextField(blank=True)),
                ('white_name', models.TextField(blank=True)),
                ('black_rating', models.IntegerField(blank=True, null=True)),
                ('white_rating', models.IntegerField(blank=True, null=True)),
                ('black_rank', models.TextField(blank=True)),
                ('white_rank', models.TextField(blank=True)),
                ('winner', models.CharField(blank=True, max_length=1)),
                ('ending', models.CharField(blank=True, choices=[('resign', 'Resignation'), ('mate', 'Checkmate'), ('timeout', 'Loss on time'), ('foul', 'Foul'), ('repetition', 'Repetition'), ('impasse', 'Impasse'), ('declaration', 'Declaration'), ('interrupt', 'Interrupted')], max_length=12)),
                ('source', models.TextField(blank=True)),
                ('provenance', models.JSONField(blank=True, default=dict)),
                ('generated', models.BooleanField(default=False)),
                ('bot_suspected', models.BooleanField(default=False)),
                ('entering_king', models.BooleanField(default=False)),
                ('mate_on_board', models.BooleanField(default=False)),
                ('book_moves', models.PositiveSmallIntegerField(default=0)),
                ('losses', models.JSONField(blank=True, null=True)),
                ('drag', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('condition', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='games', to='survey.condition')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveSmallIntegerField()),
                ('game', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='assignments', to='survey.game')),
                ('participant', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='survey.participant')),
            ],
        ),
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.JSONField()),
                ('participant', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='survey.participant')),
                ('question', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='answers', to='survey.question')),
            ],
        ),
        migrations.AddField(
            model_name='participant',
            name='group',
            field=models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='participants', to='survey.ratergroup'),
        ),
        migrations.CreateModel(
            name='Rating',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('score', models.PositiveSmallIntegerField()),
                ('reason', models.TextField(blank=True)),
                ('remembered', models.BooleanField(default=False)),
                ('marked_moves', models.JSONField(blank=True, default=list)),
                ('active_seconds', models.FloatField(blank=True, null=True)),
                ('furthest_move', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('submitted_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('assignment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='rating', to='survey.assignment')),
            ],
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(unique=True)),
                ('name', models.CharField(max_length=200)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('open', 'Open'), ('closed', 'Closed')], default='draft', max_length=10)),
                ('simulated', models.BooleanField(default=False)),
                ('demo_humans', models.BooleanField(default=False)),
                ('title', models.JSONField(default=dict)),
                ('information', models.JSONField(default=dict)),
                ('consent_text', models.JSONField(default=dict)),
                ('contact', models.TextField(blank=True)),
                ('ethics_approval', models.TextField(blank=True)),
                ('debrief', models.CharField(choices=[('never', 'Never'), ('after_closing', 'After the study closes'), ('at_once', 'As soon as they finish')], default='after_closing', max_length=20)),
                ('judged_side', models.CharField(choices=[('b', 'First player'), ('w', 'Second player')], default='b', max_length=1)),
                ('subset_size', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('remembered_rule', models.CharField(choices=[('rating', "Leave out that participant's rating"), ('game', 'Leave out the game for everyone')], default='rating', max_length=10)),
                ('exclusion_rules', models.TextField(blank=True)),
                ('rush_seconds', models.PositiveSmallIntegerField(default=20)),
                ('primary_contrast', models.JSONField(blank=True, default=list)),
                ('equivalence_margin', models.FloatField(default=0.5)),
                ('show_suggestions', models.BooleanField(default=True)),
                ('open_link_enabled', models.BooleanField(default=False)),
                ('open_token', models.CharField(default=survey.models.study.new_token, max_length=64, unique=True)),
                ('completion_url', models.URLField(blank=True, max_length=500)),
                ('provenance', models.JSONField(blank=True, default=list)),
                ('frozen_design', models.JSONField(blank=True, null=True)),
                ('design_hash', models.CharField(blank=True, max_length=64)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('opened_at', models.DateTimeField(blank=True, null=True)),
                ('closed_at', models.DateTimeField(blank=True, null=True)),
                ('owners', models.ManyToManyField(related_name='studies', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='ratergroup',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='groups', to='survey.study'),
        ),
        migrations.AddField(
            model_name='question',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='questions', to='survey.study'),
        ),
        migrations.AddField(
            model_name='participant',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='participants', to='survey.study'),
        ),
        migrations.CreateModel(
            name='LogEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('actor', models.CharField(blank=True, max_length=150)),
                ('action', models.CharField(choices=[('created', 'Created the study'), ('cloned', 'Made the study as a copy'), ('imported', 'Imported the study'), ('design_changed', 'Changed the design'), ('games_changed', 'Changed the games'), ('opened', 'Opened the study'), ('closed', 'Closed the study'), ('reopened', 'Reopened the study'), ('invited', 'Made personal links'), ('open_link_changed', 'Changed the open link'), ('revoked', 'Revoked a link'), ('reissued', 'Reissued a link'), ('uninvited', 'Deleted an unused link'), ('regrouped', "Set a participant's group"), ('excluded', 'Excluded a participant'), ('included', 'Undid an exclusion'), ('erased', "Erased a participant's answers"), ('exported', 'Exported data'), ('owner_added', 'Added an owner'), ('owner_removed', 'Removed an owner'), ('coder_added', 'Added a coder'), ('coder_removed', 'Removed a coder'), ('codebook_changed', 'Changed the codebook'), ('suggestions_shown', 'Showed suggestions to coders'), ('suggestions_hidden', 'Hid suggestions from coders')], max_length=40)),
                ('detail', models.TextField(blank=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='log', to='survey.study')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('import', 'Read games'), ('generate', 'Generate games'), ('train', 'Train weights'), ('strength', 'Measure strength'), ('likeness', 'Measure likeness')], max_length=10)),
                ('subject', models.TextField(blank=True)),
                ('parameters', models.JSONField(default=dict)),
                ('language', models.CharField(default='en', max_length=10)),
                ('state', models.CharField(choices=[('queued', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued', max_length=10)),
                ('done', models.PositiveIntegerField(default=0)),
                ('total', models.PositiveIntegerField(blank=True, null=True)),
                ('result', models.JSONField(blank=True, default=dict)),
                ('error', models.TextField(blank=True)),
                ('attempt', models.PositiveSmallIntegerField(default=0)),
                ('heartbeat_at', models.DateTimeField(blank=True, null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='survey.study')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.AddField(
            model_name='game',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='games', to='survey.study'),
        ),
        migrations.AddField(
            model_name='condition',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='conditions', to='survey.study'),
        ),
        migrations.CreateModel(
            name='Coding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('categories', models.JSONField(blank=True, default=list)),
                ('offered', models.JSONField(blank=True, default=list)),
                ('saw_suggestions', models.BooleanField(default=False)),
                ('coded_at', models.DateTimeField(auto_now=True)),
                ('answer', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='codings', to='survey.answer')),
                ('coder', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='codings', to='survey.coder')),
                ('rating', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='codings', to='survey.rating')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='codings', to='survey.study')),
            ],
        ),
        migrations.AddField(
            model_name='coder',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='coders', to='survey.study'),
        ),
        migrations.CreateModel(
            name='Category',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.SlugField()),
                ('label', models.JSONField(default=dict)),
                ('definition', models.JSONField(default=dict)),
                ('examples', models.JSONField(default=dict)),
                ('scope', models.CharField(choices=[('both', 'Reasons and questionnaire answers'), ('reasons', 'Reasons only'), ('answers', 'Questionnaire answers only')], default='both', max_length=10)),
                ('order', models.PositiveSmallIntegerField(default=0)),
                ('retired', models.BooleanField(default=False)),
                ('merged_into', models.SlugField(blank=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='categories', to='survey.study')),
            ],
            options={
                'ordering': ['order', 'id'],
            },
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('participant', 'position'), name='one_game_a_place'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('participant', 'game'), name='one_place_a_game'),
        ),
        migrations.AddConstraint(
            model_name='answer',
            constraint=models.UniqueConstraint(fields=('participant', 'question'), name='one_answer'),
        ),
        migrations.AddConstraint(
            model_name='rating',
            constraint=models.CheckConstraint(condition=models.Q(('score__range', (1, 5))), name='five_points'),
        ),
        migrations.AddConstraint(
            model_name='ratergroup',
            constraint=models.UniqueConstraint(fields=('study', 'key'), name='group_key'),
        ),
        migrations.AddConstraint(
            model_name='question',
            constraint=models.UniqueConstraint(fields=('study', 'key'), name='question_key'),
        ),
        migrations.AddConstraint(
            model_name='participant',
            constraint=models.UniqueConstraint(fields=('study', 'number'), name='participant_number'),
        ),
        migrations.AddConstraint(
            model_name='game',
            constraint=models.UniqueConstraint(fields=('study', 'number'), name='game_number'),
        ),
        migrations.AddConstraint(
            model_name='game',
            constraint=models.UniqueConstraint(fields=('study', 'fingerprint'), name='game_fingerprint'),
        ),
        migrations.AddConstraint(
            model_name='condition',
            constraint=models.UniqueConstraint(fields=('study', 'key'), name='condition_key'),
        ),
        migrations.AddConstraint(
            model_name='coding',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('answer__isnull', False), ('rating__isnull', True)), models.Q(('answer__isnull', True), ('rating__isnull', False)), _connector='OR'), name='coding_of_one_text'),
        ),
        migrations.AddConstraint(
            model_name='coding',
            constraint=models.UniqueConstraint(fields=('rating', 'coder'), name='one_coding_of_a_reason'),
        ),
        migrations.AddConstraint(
            model_name='coding',
            constraint=models.UniqueConstraint(fields=('answer', 'coder'), name='one_coding_of_an_answer'),
        ),
        migrations.AddConstraint(
            model_name='coding',
            constraint=models.UniqueConstraint(condition=models.Q(('coder', None)), fields=('rating',), name='one_settlement_of_a_reason'),
        ),
        migrations.AddConstraint(
            model_name='coding',
            constraint=models.UniqueConstraint(condition=models.Q(('coder', None)), fields=('answer',), name='one_settlement_of_an_answer'),
        ),
        migrations.AddConstraint(
            model_name='coder',
            constraint=models.UniqueConstraint(fields=('study', 'number'), name='coder_number'),
        ),
        migrations.AddConstraint(
            model_name='category',
            constraint=models.UniqueConstraint(fields=('study', 'key'), name='category_key'),
        ),
    ]
