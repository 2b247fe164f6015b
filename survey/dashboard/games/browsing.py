"""The list of games, one game, and choosing among them."""

from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from survey.dashboard.access import owner_action, owner_view, redirect_back
from survey.dashboard.games.fields import validated
from survey.dashboard.games.forms import ChangeForm, FilterForm, SampleForm
from survey.dashboard.paging import paginate
from survey.domain.blinding.clues import mean_loss
from survey.domain.errors import DomainError
from survey.domain.games import provenance, selection
from survey.domain.games.filters import GameFilter
from survey.domain.opening.readiness import conditions_with_counts
from survey.domain.study import log
from survey.models import Game, Job, LogEntry, Study
from survey.participant.payload import viewer_payload

BASIC_CRITERIA = {"condition", "role", "search"}


def for_table(games: QuerySet[Game]) -> QuerySet[Game]:
    return games.select_related("condition").defer("moves", "notation", "losses", "provenance")


def note_change(request: HttpRequest, study: Study, message: str) -> None:
    log.record(study, request.user, LogEntry.Action.GAMES_CHANGED, message)
    messages.success(request, message)


@owner_view
@require_safe
def game_list(request: HttpRequest, study: Study) -> HttpResponse:
    filter_form = FilterForm(study, request.GET)
    criteria = filter_form.criteria() if filter_form.is_valid() else GameFilter()
    games = criteria.games(study) if filter_form.is_valid() else Game.objects.none()
    spare = Count("games", filter=Q(games__role=Game.Role.POOL))
    conditions = conditions_with_counts(study).annotate(spare=spare)
    page = paginate(request, for_table(games))
    context = {
        "study": study,
        "has_games": study.games.exists(),
        "conditions": conditions,
        "page": page,
        "filter_form": filter_form,
        "filtered": criteria.in_words(),
        "more_filters": bool(filter_form.errors or criteria.to_json().keys() - BASIC_CRITERIA),
        "sample_form": SampleForm(study, auto_id="sample_%s"),
        "change_form": ChangeForm(study),
        "steps": [provenance.describe(step) for step in study.provenance],
        "active_jobs": study.jobs.filter(state__in=Job.ACTIVE)[:5],
    }
    return render(request, "dashboard/games/list.html", context)


@owner_view
@require_safe
def game_page(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    game = get_object_or_404(study.games.select_related("condition"), number=number)
    numbers = study.games.values_list("number", flat=True)
    context = {
        "study": study,
        "game": game,
        "payload": viewer_payload(game, whole=True),
        "losses": [mean_loss(game, side) for side in "bw"],
        "provenance": game.provenance.items(),
        "previous": numbers.filter(number__lt=number).last(),
        "next": numbers.filter(number__gt=number).first(),
    }
    return render(request, "dashboard/games/game.html", context)


@owner_action
def change_games(request: HttpRequest, study: Study) -> HttpResponse:
    data = validated(ChangeForm(study, request.POST))
    if data["everything"]:
        games = FilterForm(study, request.GET).criteria().games(study)
    elif not (games := data["games"]):
        raise DomainError(_("Tick some games first."))
    match data["action"]:
        case "rate":
            message = _("Games chosen to be rated: %d.") % selection.rate(study, games)
        case "pool":
            message = _("Games returned to the pool: %d.") % selection.return_to_pool(study, games)
        case "practice":
            message = _("%s is the practice game.") % selection.make_practice(study, games).label
        case "move":
            message = _("Games moved: %d.") % selection.move(study, games, data["condition"])
        case _:
            message = _("Games deleted: %d.") % selection.delete(study, games)
    note_change(request, study, message)
    return redirect_back(request, study)


@owner_action
def draw_sample(request: HttpRequest, study: Study) -> HttpResponse:
    data = validated(SampleForm(study, request.POST))
    games = selection.draw_sample(criteria=FilterForm(study, request.GET).criteria(), **data)
    key = data["condition"].key
    facts = {"games": ", ".join(selection.labels(games)), "condition": key}
    note_change(request, study, _("Drew %(games)s for “%(condition)s”.") % facts)
    query = {"condition": key, "role": Game.Role.RATED}
    return HttpResponseRedirect(reverse("dashboard:games", args=[study.slug], query=query))
