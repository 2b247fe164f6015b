import io
import re

import numpy as np
import pytest
from django.utils import translation
from matplotlib.colors import to_rgb
from PIL import Image

from engine.records import START_SFEN
from survey.analysis.dataset import Dataset, ShownGame
from survey.analysis.exclusions import AMATEURS, SIMULATED
from survey.analysis.figures import style
from survey.analysis.figures.diagram import diagram_figure
from survey.analysis.figures.means import means_figure
from survey.analysis.figures.reasons import shares_figure
from survey.analysis.results import Results
from survey.analysis.shares import Share
from tests.panels import CONDITIONS, results_of, stored_panel


def lightness(colour):
    return np.dot(to_rgb(colour), [0.299, 0.587, 0.114])


def test_figure_1_draws_the_means_and_the_distribution():
    left, right = means_figure(results_of(stored_panel()), [None]).axes
    points = [line.get_xydata()[0] for line in left.lines if line.get_marker() == "D"]
    expected = [[2.818, 0], [1.982, 1], [2.982, 2], [3.527, 3]]
    assert np.array(points) == pytest.approx(np.array(expected), abs=1e-3)
    assert [label.get_text() for label in left.get_yticklabels()] == CONDITIONS
    shares = stored_panel().query("condition == 'proposed'")["score"].value_counts(normalize=True)
    assert [bar.get_width() for bar in right.patches[:5]] == pytest.approx(shares.sort_index())


def test_japanese_labels_come_from_the_bundled_font_and_notices_are_stamped():
    groups = {"professional": "棋士", "amateur": "$アマ$"}
    results = Results(Dataset(stored_panel(), CONDITIONS, groups))
    svg = style.render(lambda: means_figure(results, list(groups)), "svg", [SIMULATED]).decode()
    assert "<!-- 棋士 -->" in svg
    assert "<!-- $アマ$ -->" in svg
    assert f"<!-- {SIMULATED} -->" in svg
    assert set(re.findall(r'href="#([A-Za-z]+)-', svg)) == {"IPAexGothic"}


def test_a_diagram_shows_the_position_after_the_move_in_each_format():
    moves = ["7g7f", "3c3d", "8h2b+", "3a2b"]
    game = ShownGame(START_SFEN, moves, ["▲７六歩", "△３四歩", "▲２二角成", "△同　銀"])
    (axes,) = diagram_figure(game, 3).axes
    written = {text.get_position(): (text.get_text(), text.get_rotation()) for text in axes.texts}
    assert written[7.5, 1.5] == ("馬", 0)
    assert written[6.5, 0.5] == ("銀", 180)
    assert (1.5, 7.5) not in written
    assert [text for (x, _y), (text, _turn) in written.items() if x > 10] == ["▲", "角"]
    assert axes.get_xlabel() == "After move 3, ▲２二角成"

    pdf, png = (style.render(lambda: diagram_figure(game, 3), kind) for kind in ("pdf", "png"))
    assert pdf.startswith(b"%PDF") and b"IPAexGothic" in pdf
    assert Image.open(io.BytesIO(png)).width == 1050


def test_scores_and_groups_differ_in_grey():
    assert np.diff([lightness(colour) for colour in style.SCORE_COLOURS]).max() < -0.1
    first, second = style.group_style(0), style.group_style(1)
    assert first["marker"] != second["marker"]
    assert lightness(second["color"]) - lightness(first["color"]) > 0.3


@pytest.mark.parametrize("width", [3.5, style.WIDTH])
@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_long_notice_stays_inside_the_figure(language, width):
    figure = style.new_figure(2, width).add_subplot().figure
    with translation.override(language):
        style.render(lambda: figure, "png", [SIMULATED, AMATEURS])
    (notice,) = figure.texts
    assert notice.get_window_extent(dpi=300).width < 300 * width


def test_long_labels_stay_apart():
    alike = [
        f"A mistake that only a person would make {when}, and a tired one"
        for when in ("early", "late")
    ]
    assert len(set(style.shortened(alike, 20))) == 2
    assert style.shortened(["short", "engine-" + "x" * 30 + "-v2"], 13) == [
        "short",
        "engine…xxx-v2",
    ]

    labels = {"early": alike[0], "late": alike[1], "new": "Added later"}
    shares = {"amateur": dict.fromkeys(("early", "late"), Share(1, 0, 2, None))}
    (axes,) = shares_figure(results_of(stored_panel()), shares, labels).axes
    drawn = [label.get_text().replace("\n", " ") for label in axes.get_yticklabels()]
    assert drawn == list(labels.values())
    assert [text.get_text().strip() for text in axes.texts] == ["50%", "50%", "Not coded"]
