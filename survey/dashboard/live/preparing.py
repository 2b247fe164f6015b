"""Starting a live study, and choosing its opponents."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from survey.dashboard.access import owner_view, researcher_of, researcher_view
from survey.dashboard.games.player_forms import PlayerForm
from survey.dashboard.studies.home import NewStudyForm
from survey.dashboard.studies.submitting import posted, refusal_shown_on
from survey.domain.live import making
from survey.domain.study import design
from survey.domain.study.lifecycle import free_slug
from survey.models import Study


@researcher_view
def new_study(request: HttpRequest) -> HttpResponse:
    form = NewStudyForm(**posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            name = form.cleaned_data["name"]
            slug = form.cleaned_data["slug"] or free_slug(name)
            making.make_live_study(slug, name, researcher_of(request), [("mimic", "mimic")])
            return redirect("dashboard:live", slug)
    return render(request, "dashboard/live/new.html", {"form": form})


def opponents(request: HttpRequest, study: Study) -> HttpResponse:
    form = PlayerForm(study, researcher_of(request), **posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            offer = form.chosen_player()
            making.add_engine(study, offer.name, offer.text, request.user)
            return redirect("dashboard:live", study.slug)
    return render(request, "dashboard/live/opponents.html", {"study": study, "form": form})


@owner_view
@require_POST
def add_people(request: HttpRequest, study: Study) -> HttpResponse:
    making.add_people(study, request.user)
    return redirect("dashboard:live", study.slug)


@owner_view
@require_POST
def remove_opponent(request: HttpRequest, study: Study) -> HttpResponse:
    design.edit_conditions(study, [design.Edit(request.POST.get("key", ""), "")], request.user)
    return redirect("dashboard:live", study.slug)
