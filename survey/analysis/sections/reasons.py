"""The paper's Figure 3."""

from collections.abc import Iterator

from survey.analysis import figures, wording
from survey.analysis.blocks import Block, Cell, Picture, Table, Text
from survey.analysis.errors import NotComputable
from survey.analysis.language import gettext as _
from survey.analysis.results import Results
from survey.analysis.sections import parts
from survey.analysis.shares import Share, category_shares

STATUSES = ("confirmed", "settled", "suggested")


def shares(results: Results) -> Iterator[Block]:
    codes, analysed = results.data.codes, results.ratings[["participant", "game", "group"]]
    if codes is None or (coded := codes.table.merge(analysed)).empty:
        raise NotComputable(_("No reason has a category yet."))
    labels = codes.reason_categories
    by_group = {
        group: category_shares(of_group, list(labels))
        for group in results.comparer.groups
        if len(of_group := coded[coded["group"] == group])
    }
    yield Picture(
        "figure-3-reasons",
        _(
            "Figure 3. Each category's share of a group's codes, with its 95% interval. "
            "A reason may have several codes."
        ),
        lambda: figures.reasons.shares_figure(results, by_group, labels),
    )

    statuses = coded.groupby(["category", "status"]).size()
    rows = [
        [
            label,
            *(cell for of_group in by_group.values() for cell in _cells(of_group[key])),
            *(f"{statuses.get((key, status), 0):,}" for status in STATUSES),
        ]
        for key, label in labels.items()
    ]
    of_a_group = [_("Share"), "n"]
    columns = [
        _("Category"),
        *of_a_group * len(by_group),
        _("Confirmed"),
        _("Settled"),
        _("Suggested"),
    ]
    groups = [Cell(results.group_label(group), span=len(of_a_group)) for group in by_group]
    spanners = [Cell(""), *groups, Cell(_("All codes"), span=len(STATUSES))]
    yield Table("reasons", "", columns, rows, spanners=spanners)
    yield Text(results.data.coding_statement(), "note")

    agreement = [
        [label, *parts.agreement_cells(found)]
        for label, found in results.data.coder_agreement().items()
        if found.units
    ]
    if agreement:
        columns = [_("Category"), "α", _("95% interval"), _("Texts coded twice")]
        yield Table("coders", _("The coders' agreement (Krippendorff's alpha)"), columns, agreement)


def _cells(share: Share) -> list[str]:
    bounds = (
        f" [{share.interval[0] * 100:.0f}, {share.interval[1] * 100:.0f}]" if share.interval else ""
    )
    return [wording.percent(share.value) + bounds, f"{share.count:,}"]
