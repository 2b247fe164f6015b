"""Writing KIF and KI2, as Kifu for Windows lays them out."""

import unicodedata
from itertools import zip_longest

from engine.records.endings import KIF_VERDICTS, closing_word, side_to_move, written_moves
from engine.records.facts import with_kif_clock
from engine.records.formats.diagram import diagram_lines
from engine.records.formats.kif import is_free_header
from engine.records.handicaps import COMMON_HANDICAPS
from engine.records.headers import KIF_KEYS, format_contestant, headers_to_write
from engine.rules.notation import japanese_move, japanese_target, steps
from engine.rules.pieces import DIGITS, KANJI_NAMES
from engine.rules.position import Position
from engine.rules.record import START_SFEN, Record, Side

_KI2_MOVES_IN_A_LINE = 6


def write_kif(record: Record) -> str:
    word, winner_is_implied = closing_word(record, KIF_VERDICTS)
    lines = ["#KIF version=2.0 encoding=UTF-8", *_head(record, winner_is_implied)]
    lines.append("手数----指手---------消費時間--")
    moves = [_kif_move(*step) for step in steps(record.start_sfen, written_moves(record))]
    totals = [0, 0]
    for index, (text, seconds) in enumerate(zip_longest(moves, record.times[: len(moves)])):
        if seconds is not None:
            totals[index % 2] += int(seconds)
            text = _padded(text, 13) + _clock(int(seconds), totals[index % 2])
        lines.append(f"{index + 1:4} {text}")
    if word:
        lines += [f"{len(moves) + 1:4} {word}", _summary(record, len(moves), word)]
    return "\n".join(lines) + "\n"


def write_ki2(record: Record) -> str:
    word, winner_is_implied = closing_word(record, KIF_VERDICTS)
    lines = ["#KI2 version=2.0 encoding=UTF-8", *_head(record, winner_is_implied), ""]
    moves = [
        japanese_move(position, move, previous)
        for position, move, previous in steps(record.start_sfen, written_moves(record))
        # With no origin squares, KI2 cannot show a foul in which a piece moved as it may not.
        if move[1] == "*" or move[:2] in position.origins(position.kind_moved(move), move[2:4])
    ]
    for start in range(0, len(moves), _KI2_MOVES_IN_A_LINE):
        row = moves[start : start + _KI2_MOVES_IN_A_LINE]
        lines.append("".join(_padded(move, 12) for move in row).rstrip())
    if word:
        lines.append(_summary(record, len(moves), word))
    elif not moves:
        lines.append("手数----指手--")
    return "\n".join(lines) + "\n"


def _head(record: Record, winner_is_implied: bool) -> list[str]:
    headers = with_kif_clock(headers_to_write(record, winner_is_implied))
    lines = [f"{KIF_KEYS.get(key, key)}：{value}" for key, value in headers.items()]
    lines = list(filter(is_free_header, lines))
    if handicap := COMMON_HANDICAPS.get(record.start_sfen):
        lines.append(f"手合割：{handicap.name}")
    else:
        lines += diagram_lines(Position.from_sfen(record.start_sfen))
    lines.append(f"{_side_word(record, 'b')}：{format_contestant(record.black)}")
    lines.append(f"{_side_word(record, 'w')}：{format_contestant(record.white)}")
    return lines


def _side_word(record: Record, side: Side) -> str:
    if record.start_sfen != START_SFEN and record.start_sfen in COMMON_HANDICAPS:
        return "下手" if side == "b" else "上手"
    return "先手" if side == "b" else "後手"


def _kif_move(position: Position, move: str, previous: str | None) -> str:
    text = japanese_target(move, previous) + KANJI_NAMES[position.kind_moved(move)]
    if move[1] == "*":
        return f"{text}打"
    return f"{text}{'成' if move.endswith('+') else ''}({DIGITS[move[:2]]})"


def _clock(seconds: int, total: int) -> str:
    spent = f"{seconds // 60:2}:{seconds % 60:02}"
    return f"({spent}/{total // 3600:02}:{total // 60 % 60:02}:{total % 60:02})"


def _summary(record: Record, count: int, word: str) -> str:
    if record.winner is None:
        return f"まで{count}手で{word}"
    winner = _side_word(record, record.winner)
    results = {
        "投了": f"{winner}の勝ち",
        "切れ負け": f"時間切れにより{winner}の勝ち",
        "反則勝ち": f"{winner}の反則勝ち",
        "反則負け": f"{_side_word(record, side_to_move(record))}の反則負け",
        "入玉勝ち": f"{winner}の入玉勝ち",
        "トライ": f"トライにより{winner}の勝ち",
    }
    return f"まで{count}手で{results.get(word, word)}"


def _padded(text: str, columns: int) -> str:
    width = sum(1 if unicodedata.east_asian_width(char) == "Na" else 2 for char in text)
    return text + " " * max(columns - width, 1)
