"""How many raters and games a study needs."""

from dataclasses import astuple, fields
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Min
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from survey.analysis import wording
from survey.analysis.blocks import Table
from survey.analysis.errors import NotComputable, attempt
from survey.analysis.power import ASSUMED, plan
from survey.analysis.results import Results
from survey.analysis.sections.parts import Cells, why_not
from survey.analysis.simulation import Variances, estimate_variances
from survey.dashboard.access import owner_view, researcher_of
from survey.dashboard.results.presenting import for_dashboard, tabs
from survey.domain.results.dataset import StudyDataset
from survey.domain.study.wording import in_language
from survey.models import HUMAN, Study

VARIANCES = [field.name for field in fields(Variances)]


def _variance(label: Any) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=4)


class PlanForm(forms.Form):
    games = forms.IntegerField(label=_("Games in each condition"), min_value=2, max_value=500)
    subset = forms.IntegerField(
        label=_("Games for each rater"),
        help_text=_("From each condition. Empty for all."),
        min_value=1,
        required=False,
    )
    difference = forms.FloatField(label=_("Difference to detect"), min_value=0.05, max_value=4)
    margin = forms.FloatField(label=_("Equivalence margin"), min_value=0.01, max_value=4)
    rater = _variance(_("Between raters"))
    game = _variance(_("Between games"))
    rater_by_condition = _variance(_("Rater by condition"))
    residual = _variance(_("Residual"))
    pilot = forms.ModelChoiceField(
        Study.objects.none(),
        to_field_name="slug",
        required=False,
        label=_("Take them from a pilot"),
        empty_label=_("No: use the numbers above"),
    )

    def __init__(self, study: Study, owner: User, given: dict[str, str]) -> None:
        groups = {f"raters_{group.key}": group for group in study.groups.all()}
        planned = {
            **{name: group.planned_raters for name, group in groups.items()},
            **study.conditions.aggregate(games=Min("planned_games")),
            **dict(zip(VARIANCES, astuple(ASSUMED), strict=True)),
            "subset": study.subset_size,
            "difference": 1,
            "margin": study.equivalence_margin,
        }
        super().__init__(planned | given)
        self.group_fields = list(groups)
        for name, group in groups.items():
            label = _("Raters: %(group)s") % {"group": in_language(group.label) or group.key}
            self.fields[name] = forms.IntegerField(label=label, min_value=0, max_value=2000)
        pilots = owner.studies.filter(simulated=False).exclude(state=Study.State.DRAFT)
        self.fields["pilot"].queryset = pilots.order_by("name")  # type: ignore[attr-defined]

    def clean(self) -> None:
        """Puts the variances to use under `variances`."""
        chosen = self.cleaned_data
        if self.errors:
            return
        if chosen["pilot"] is None:
            chosen["variances"] = Variances(*(chosen[name] for name in VARIANCES))
            return
        try:
            chosen["variances"] = estimate_variances(Results(StudyDataset(chosen["pilot"])).ratings)
        except NotComputable as reason:
            self.add_error("pilot", str(reason))
            return
        shown = (f"{variance:.2f}" for variance in astuple(chosen["variances"]))
        self.data = {**self.data, **dict(zip(VARIANCES, shown, strict=True))}


@owner_view
@require_safe
def planner(request: HttpRequest, study: Study) -> HttpResponseBase:
    form = PlanForm(study, researcher_of(request), request.GET.dict())
    table = _plans(study, form) if form.is_valid() else None
    context = {
        "study": study,
        "tabs": tabs(study, "planner"),
        "form": form,
        "design_fields": [
            form[name] for name in (*form.group_fields, "games", "subset", "difference", "margin")
        ],
        "variance_fields": [form[name] for name in VARIANCES],
        "plans": table and for_dashboard(request, study, "", table),
    }
    return render(request, "dashboard/results/planner.html", context)


def _plans(study: Study, form: PlanForm) -> Table:
    chosen = form.cleaned_data
    settings = {name: chosen[name] for name in ("subset", "variances", "difference", "margin")}
    engines = study.conditions.exclude(key=HUMAN).count()
    rows: list[Cells] = []
    for label, more_raters, more_games in (
        (_("As entered"), 1, 1),
        (_("Twice the raters"), 2, 1),
        (_("Twice the games"), 1, 2),
        (_("Twice both"), 2, 2),
    ):
        raters = [chosen[name] * more_raters for name in form.group_fields]
        games = chosen["games"] * more_games
        found = attempt(plan, raters, games, engines=engines, **settings)
        rows.append([str(label), str(sum(raters)), str(games)])
        if isinstance(found, NotComputable):
            rows[-1].append(why_not(found, 3))
        else:
            chances = map(wording.percent, (found.power, found.equivalence))
            rows[-1] += [*chances, f"±{wording.number(found.precision)}"]
    columns = [
        _("Raters"),
        _("Games in each condition"),
        _("Power"),
        _("Equivalence"),
        _("95% interval"),
    ]
    return Table("plans", "", ["", *map(str, columns)], rows)
