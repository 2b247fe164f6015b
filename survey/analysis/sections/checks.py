"""Whether the results hang on the exclusions, or on the order of the games."""

from collections.abc import Iterator

from survey.analysis import figures, wording
from survey.analysis.blocks import Block, Picture, Table, Text
from survey.analysis.exclusions import LeftOut
from survey.analysis.language import gettext as _
from survey.analysis.results import Results
from survey.analysis.sections import parts
from survey.analysis.trends import order_effect


def exclusions(results: Results) -> Iterator[Block]:
    submitted, analysed = results.submitted, results.ratings
    why = results.data.ratings["left_out"].value_counts()
    withheld = why.get("", 0) - len(analysed)
    of_finishers = analysed[~analysed["participant"].isin(results.unfinished)]
    remembered = [
        (_("Left out: the rater remembered the human game"), why.get(LeftOut.REMEMBERED, 0)),
        (_("Left out: another rater remembered the game"), why.get(LeftOut.GAME_REMEMBERED, 0)),
    ]
    left = [(_("Left out: the opponent left the game"), why.get(LeftOut.OPPONENT_LEFT, 0))]
    mistaken = [(_("Of those, engine games “remembered” by mistake"), results.false_recognitions)]
    counts = [
        (_("Submitted"), len(results.data.ratings)),
        *(left if results.is_live else remembered),
        (_("Left out: the rater was excluded"), why.get(LeftOut.EXCLUDED, 0)),
        *([(_("Left out: not shared, and too few to hide"), withheld)] if withheld else []),
        (_("Analysed"), len(analysed)),
        (_("Of those, from raters who have not finished"), len(analysed) - len(of_finishers)),
        *([] if results.is_live else mistaken),
    ]
    yield Table("exclusions", "", ["", _("Ratings")], [[text, f"{n:,}"] for text, n in counts])
    if len(submitted) < len(results.data.ratings):
        yield Text(_withheld_note(results), "note")

    others = {_("Nothing left out"): submitted, _("Finished raters only"): of_finishers}
    families = [
        (label, results.verdicts_of(results.compare(ratings)))
        for label, ratings in others.items()
        if len(ratings) != len(analysed)
    ]
    if families and results.verdicts:
        caption = _("The verdicts with and without exclusions")
        yield parts.families_table(
            "sensitivity", caption, [(_("As analysed"), results.verdicts), *families]
        )


def _withheld_note(results: Results) -> str:
    note = _(
        "Of the raters who refused to share their data, %(count)s ratings are in no table here, "
        "since a mean would give them away."
    ) % {"count": len(results.data.ratings) - len(results.submitted)}
    here, with_them = (
        [each.verdict for each in r.verdicts] for r in (results, Results(results.data))
    )
    effect = (
        _("They change no verdict.") if here == with_them else _("With them a verdict differs.")
    )
    return wording.paragraph([note, effect])


def sharers(results: Results) -> Iterator[Block]:
    if not results.refusers:
        return
    shared = results.shared
    sentence = _(
        "Raters who refused to share their data: %(count)s. The public export lacks them, and the "
        "command in its README gives these figures, from %(raters)s raters."
    )
    yield Text(sentence % {"count": len(results.refusers), "raters": shared.counts["raters"]})
    parts.require_ratings(shared)
    yield parts.means_table("sharers-means", "", shared.comparer)
    if shared.verdicts:
        yield parts.families_table("sharers-verdicts", "", [(_("Sharers only"), shared.verdicts)])


def order(results: Results) -> Iterator[Block]:
    ratings = results.ratings
    effect = order_effect(ratings)
    yield Text(
        _(
            "Each rater had an order of their own, so a drift does not favour any condition. "
            "A gap that widens means that raters learned to tell the games apart."
        )
    )
    points = ratings.assign(x=ratings["position"], point=ratings["position"])
    yield Picture(
        "order",
        _("Mean rating at each place in the order, with least-squares lines."),
        lambda: figures.inference.trend_figure(points, _("Place in the rater's order")),
    )
    yield parts.trend_table(
        results, "order", _("The change from the first game to the last"), effect
    )
