"""A player's likeness to the study's human games."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from survey.dashboard.access import owner_view, researcher_of
from survey.dashboard.games.fields import refusals_shown_on
from survey.dashboard.games.likeness_report import Report
from survey.dashboard.games.player_forms import LikenessForm
from survey.dashboard.paging import paginate
from survey.domain.games.likeness import likeness_jobs, start_likeness
from survey.domain.games.selection import human_games
from survey.models import Job, Study


@owner_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    form = LikenessForm(study, researcher_of(request), request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            options = {name: form.cleaned_data[name] for name in ("positions", "games", "seed")}
            start_likeness(study, form.chosen_player(), **options)
            return redirect("dashboard:likeness", study.slug)
    page = paginate(request, likeness_jobs(study), per_page=20)
    context = {
        "study": study,
        "form": form,
        "human_games": human_games(study).count(),
        "page": page,
        "runs": [(job, Report(job.result) if job.result else None) for job in page],
    }
    return render(request, "dashboard/games/likeness.html", context)


@owner_view
@require_safe
def report(request: HttpRequest, study: Study, job_id: int) -> HttpResponse:
    job = get_object_or_404(likeness_jobs(study), pk=job_id, state=Job.State.DONE)
    context = {"study": study, "job": job, "report": Report(job.result)}
    return render(request, "dashboard/games/likeness_report.html", context)
