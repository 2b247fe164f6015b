"""Training weights on a study's games."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from survey.dashboard.access import owner_view, researcher_of
from survey.dashboard.games.fields import refusals_shown_on
from survey.dashboard.games.player_forms import TrainForm
from survey.domain.games import training
from survey.models import Job, Study


@owner_view
def train(request: HttpRequest, study: Study) -> HttpResponse:
    form = TrainForm(study, request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            name = form.cleaned_data["name"]
            job = training.start_training(study, name, form.band(), form.mimic)
            return redirect("dashboard:job", study.slug, job.pk)
    context = {
        "study": study,
        "form": form,
        "game_count": training.training_games(study).count(),
        "trained": training.trained_weights(researcher_of(request)).select_related("study")[:50],
    }
    return render(request, "dashboard/games/train.html", context)


@owner_view
@require_safe
def weights(request: HttpRequest, study: Study, job_id: int) -> FileResponse:
    job = get_object_or_404(study.jobs, pk=job_id, kind=Job.Kind.TRAIN, state=Job.State.DONE)
    path = training.weights_path(job)
    if not path.is_file():
        raise Http404
    name = (slugify(job.subject, allow_unicode=True) or "weights") + path.suffix
    return FileResponse(path.open("rb"), as_attachment=True, filename=name)
