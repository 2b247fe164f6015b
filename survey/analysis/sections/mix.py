"""The engines against the judges."""

from collections.abc import Iterator

from survey.analysis import wording
from survey.analysis.blocks import Block, Table, Text
from survey.analysis.language import gettext as _
from survey.analysis.mix import SafestMix, Share, safest_mix
from survey.analysis.results import Results
from survey.analysis.sections import parts


def safest(results: Results) -> Iterator[Block]:
    parts.require_ratings(results)
    found = safest_mix(results.comparer)
    yield Text(
        _(
            "Exploratory: this tests no hypothesis. With a dozen raters and five games for each "
            "engine, the mix is very unsure."
        ),
        "warning",
    )
    yield Text(
        _(
            "Suppose that you must choose an engine without knowing which group will judge it. "
            "Drawing one by lot in the shares below gives the highest mean rating that holds for "
            "every group. Against the toughest panel, no engine does better."
        )
    )
    best = max(found.means, key=lambda engine: min(found.means[engine].values()))
    yield Text(
        _(
            "In these ratings the mix gets at least %(value)s from every group. The safest single "
            "engine, %(engine)s, gets at least %(alone)s."
        )
        % {
            "value": wording.number(found.value),
            "engine": best,
            "alone": wording.number(min(found.means[best].values())),
        }
    )
    share_columns = [_("Share"), _("95% interval"), _("Resamples that use it")]
    means = [
        _("Mean from %(group)s") % {"group": results.group_label(group)} for group in found.panel
    ]
    rows = [
        [engine, *map(wording.number, found.means[engine].values()), *_cells(share)]
        for engine, share in found.engines.items()
    ]
    yield Table("mix", _("The safest mix"), [_("Engine"), *means, *share_columns], rows)
    rows = [[results.group_label(group), *_cells(share)] for group, share in found.panel.items()]
    yield Table("toughest-panel", _("The toughest panel"), [_("Group"), *share_columns], rows)
    yield Text(_sureness(found), "note")


def _cells(share: Share) -> list[str]:
    used = wording.NOTHING if share.used is None else wording.percent(share.used)
    return [wording.percent(share.share), wording.percent_interval(share.interval), used]


def _sureness(found: SafestMix) -> str:
    if found.interval is None:
        return _("There are too few raters or games to tell how sure this is.")
    return _(
        "Raters and games were resampled %(count)s times. The lowest rating that a group gives "
        "this mix has the 95%% interval %(interval)s, which is a little hopeful, as the mix was "
        "chosen on the same ratings. A group can be tough just by rating every game low."
    ) % {"count": found.resamples, "interval": wording.interval(found.interval)}
