"""A position, drawn as shogi books print it."""

import re
from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from engine.rules.explore import explore
from survey.analysis.dataset import ShownGame
from survey.analysis.figures import style
from survey.analysis.language import gettext as _

_KANJI = {
    **dict(zip("PLNSGBRK", "歩香桂銀金角飛玉", strict=True)),
    **dict(zip(("+P", "+L", "+N", "+S", "+B", "+R"), "と杏圭全馬龍", strict=True)),
}
_NUMERALS = "一二三四五六七八九"


def diagram_figure(game: ShownGame, move: int) -> Figure:
    """The position after `move`, whose square is shaded."""
    board, _turn, hands, *_rest = explore(game.moves[:move], game.start_sfen).sfen.split()
    figure = style.new_figure(3.3, width=3.5)
    axes = figure.subplots()
    axes.set(xlim=(-1.3, 10.9), ylim=(9.1, -0.7), aspect="equal", xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    axes.set_xlabel(
        _("After move %(number)s, %(move)s") % {"number": move, "move": game.notation[move - 1]}
    )

    usi = game.moves[move - 1]
    axes.add_patch(
        Rectangle((9 - int(usi[2]), ord(usi[3]) - ord("a")), 1, 1, color="#e8d9ae", lw=0)
    )
    axes.hlines(range(1, 9), 0, 9, color=style.INK, linewidth=0.4)
    axes.vlines(range(1, 9), 0, 9, color=style.INK, linewidth=0.4)
    axes.add_patch(Rectangle((0, 0), 9, 9, fill=False, color=style.INK, linewidth=1.1, zorder=3))
    axes.plot([3, 3, 6, 6], [3, 6, 3, 6], "o", color=style.INK, markersize=2)
    for index, numeral in enumerate(_NUMERALS):
        _write(axes, index + 0.5, -0.35, str(9 - index), size=7)
        _write(axes, 9.35, index + 0.5, numeral, size=7)
    for column, row, piece in _pieces(board):
        _write(axes, column + 0.5, row + 0.5, _KANJI[piece.upper()], 13.5, piece.islower())

    for is_white in (False, True):
        text = ("△" if is_white else "▲") + (_hand(hands, is_white) or "なし")
        step = min(0.62, 8.8 / len(text))
        for index, character in enumerate(text):
            along = 8.7 - (len(text) - 1 - index) * step
            x, y = (-0.7, 9 - along) if is_white else (10.3, along)
            _write(axes, x, y, character, 15 * step, is_white)
    return figure


def _write(axes: Axes, x: float, y: float, text: str, size: float, inverted: bool = False) -> None:
    axes.text(x, y, text, size=size, rotation=180 * inverted, ha="center", va="center")


def _pieces(board: str) -> Iterator[tuple[int, int, str]]:
    for row, rank in enumerate(board.split("/")):
        squares = re.findall(r"\+?.", re.sub(r"\d", lambda run: "." * int(run[0]), rank))
        yield from ((column, row, piece) for column, piece in enumerate(squares) if piece != ".")


def _hand(hands: str, is_white: bool) -> str:
    return "".join(
        _KANJI[piece.upper()] + _count_in_kanji(int(count or 1))
        for count, piece in re.findall(r"(\d*)([A-Za-z])", hands)
        if piece.islower() == is_white
    )


def _count_in_kanji(count: int) -> str:
    if count == 1:
        return ""
    tens, units = divmod(count, 10)
    return "十" * tens + (_NUMERALS[units - 1] if units else "")
