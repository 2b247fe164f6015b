"""Setting a player to the accuracy of the study's people."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from survey.dashboard.access import owner_view, researcher_of
from survey.dashboard.games.fields import refusals_shown_on
from survey.dashboard.games.player_forms import CalibrationForm
from survey.dashboard.paging import paginate
from survey.domain.games.calibrating import calibration_jobs, start_calibrating
from survey.domain.games.selection import human_games
from survey.models import Study


@owner_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    form = CalibrationForm(study, researcher_of(request), request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            names = ("knob", "judged_only", "positions", "seed")
            options = {name: form.cleaned_data[name] for name in names}
            start_calibrating(study, form.chosen_player(), **options)
            return redirect("dashboard:games_calibrate", study.slug)
    context = {
        "study": study,
        "form": form,
        "has_people": human_games(study).exists(),
        "page": paginate(request, calibration_jobs(study), per_page=20),
    }
    return render(request, "dashboard/games/calibrate.html", context)
