"""The pages of a study's design, which turn read-only when it opens."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from survey.dashboard.access import owner_view
from survey.dashboard.studies import design_forms
from survey.dashboard.studies.submitting import posted, refusal_shown_on
from survey.domain.errors import DomainError
from survey.domain.opening.readiness import conditions_with_counts
from survey.domain.study import design
from survey.domain.trials.order import practice_game
from survey.models import Study


@owner_view
def conditions(request: HttpRequest, study: Study) -> HttpResponse:
    initial = list(
        conditions_with_counts(study).values("key", "planned_games", "rated", old_key=F("key"))
    )
    rows = design_forms.ConditionFormSet(initial=initial, **posted(request))
    form = design_forms.ProcedureForm(study, **posted(request))
    if rows.is_valid() and form.is_valid():
        with refusal_shown_on(form), transaction.atomic():
            if rows.has_changed():
                design.edit_conditions(study, _edits(rows), request.user)
            _save_changed(request, study, form)
            return _saved(request)
    return _page(request, study, "conditions", rows=rows, form=form, practice=practice_game(study))


@owner_view
def groups(request: HttpRequest, study: Study) -> HttpResponse:
    initial = list(study.groups.values("key", "label", "planned_raters", old_key=F("key")))
    rows = design_forms.GroupFormSet(initial=initial, **posted(request))
    if rows.is_valid():
        try:
            if rows.has_changed():
                design.edit_groups(study, _edits(rows), request.user)
            return _saved(request)
        except DomainError as error:
            messages.error(request, str(error))
    return _page(request, study, "groups", rows=rows)


@owner_view
def wording(request: HttpRequest, study: Study) -> HttpResponse:
    form = design_forms.WordingForm(study, **posted(request))
    return _simple_page(request, study, "wording", form)


@owner_view
def analysis(request: HttpRequest, study: Study) -> HttpResponse:
    form = design_forms.AnalysisForm(study, **posted(request))
    return _simple_page(request, study, "analysis", form)


def _simple_page(request: HttpRequest, study: Study, name: str, form: forms.Form) -> HttpResponse:
    if form.is_valid():
        with refusal_shown_on(form):
            _save_changed(request, study, form)
            return _saved(request)
    return _page(request, study, name, form=form)


def _save_changed(request: HttpRequest, study: Study, form: forms.Form) -> None:
    changed = {
        name: value for name, value in form.cleaned_data.items() if value != getattr(study, name)
    }
    if changed:
        design.set_fields(study, request.user, **changed)


def _edits(rows: forms.BaseFormSet) -> list[design.Edit]:
    return [row.edit() for row in rows]


def _saved(request: HttpRequest) -> HttpResponse:
    messages.success(request, _("The design was saved."))
    return redirect(request.path)


def _page(request: HttpRequest, study: Study, name: str, **context: Any) -> HttpResponse:
    return render(request, f"dashboard/studies/design_{name}.html", {"study": study, **context})
