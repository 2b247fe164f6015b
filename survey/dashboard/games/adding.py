"""The pages that add games: uploading and generating."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from survey.dashboard.access import owner_action, owner_view, researcher_of
from survey.dashboard.games.fields import refusals_shown_on
from survey.dashboard.games.forms import AddForm, GenerateForm
from survey.domain.games import bundled, generating, importing
from survey.domain.study import log
from survey.models import Job, LogEntry, Study


@owner_view
def add_games(request: HttpRequest, study: Study) -> HttpResponse:
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = AddForm(study, *posted)
    if form.is_valid():
        with refusals_shown_on(form):
            condition = form.cleaned_data["condition"]
            job = importing.start_import(study, form.uploads(), condition, form.source())
            return _started(request, job)
    context = {"study": study, "form": form, "most_megabytes": importing.MOST_MEGABYTES}
    return render(request, "dashboard/games/add.html", context)


@owner_action
def add_bundled(request: HttpRequest, study: Study) -> HttpResponse:
    return _started(request, bundled.start_adding_bundled(study))


@owner_view
def generate(request: HttpRequest, study: Study) -> HttpResponse:
    initial = {"player": request.GET.get("player")}
    form = GenerateForm(study, researcher_of(request), request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            data, player = form.cleaned_data, form.chosen_player()
            key = data["condition"] or slugify(player.name.partition(":")[0])[:50] or "engine"
            job = generating.start_generating(
                study,
                player,
                key,
                data["count"],
                data["seed"],
                data["fit_resignation"],
                form.chosen_opponent(),
            )
            return _started(request, job)
    engines = [condition for condition in study.conditions.all() if not condition.is_people]
    context = {"study": study, "form": form, "conditions": engines}
    return render(request, "dashboard/games/generate.html", context)


def _started(request: HttpRequest, job: Job) -> HttpResponse:
    log.record(job.study, request.user, LogEntry.Action.GAMES_CHANGED, str(job))
    return redirect("dashboard:job", job.study.slug, job.pk)
