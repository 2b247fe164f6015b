"""A game as lishogi's API exports it."""

from datetime import UTC, datetime
from typing import Any

from engine.files.errors import quoted
from engine.records.endings import Verdict
from engine.records.errors import NotARecordError
from engine.records.formats import usi
from engine.records.formats.json_values import checked, chosen, optional, text
from engine.records.transcript import Transcript
from engine.rules.position import Position
from engine.rules.record import START_SFEN, Ending, Side

_WINNERS: dict[str | None, Side | None] = {"sente": "b", "gote": "w", None: None}
_PLAYER_KEYS = {"sente": "先手", "gote": "後手"}
# "timeout" is leaving the game, and "outoftime" the clock. Its own KIF calls "draw" 千日手.
_ENDINGS: dict[str, Ending] = {
    "mate": "mate",
    "stalemate": "mate",
    "resign": "resign",
    "outoftime": "timeout",
    "timeout": "timeout",
    "draw": "repetition",
    "repetition": "repetition",
    "impasse27": "declaration",
    "tryRule": "declaration",
    "perpetualCheck": "foul",
    "illegalMove": "foul",
    "cheat": "foul",
    "aborted": "interrupt",
    "noStart": "interrupt",
    "paused": "interrupt",
}
_YEAR_3000_IN_MILLISECONDS = 32_503_680_000_000


def parse(game: dict[str, Any], line: int) -> Transcript:
    if game.get("variant", "standard") not in ("standard", "fromPosition"):
        raise NotARecordError(f"this is {quoted(game['variant'])}: only standard shogi is read")
    transcript = Transcript(start_sfen(game), winner=chosen(game.get("winner"), _WINNERS, "winner"))
    usi.add_moves(transcript, checked(game.get("moves"), str, "moves").split(), line)
    if ending := _ENDINGS.get(text(game.get("status"))):
        transcript.verdict = Verdict(ending)
    for colour, key in _PLAYER_KEYS.items():
        player = optional(optional(game, "players", dict), colour, dict)
        name = optional(player, "user", dict).get("name") or player.get("name")
        level = player.get("aiLevel")
        transcript.headers[key] = f"lishogi AI level {text(level)}" if level else text(name)
        transcript.headers[f"{key}R"] = text(player.get("rating"))
    if game.get("id"):
        transcript.headers["SITE"] = f"https://lishogi.org/{text(game['id'])}"
    if 0 < (created := optional(game, "createdAt", int)) < _YEAR_3000_IN_MILLISECONDS:
        start = datetime.fromtimestamp(created // 1000, UTC)
        transcript.headers["START_TIME"] = f"{start:%Y/%m/%d %H:%M:%S}"
    if clock := optional(game, "clock", dict):
        parts = ("initial", "byoyomi", "increment")
        transcript.headers["TIME"] = "+".join(text(clock.get(part, 0)) for part in parts)
    return transcript


def start_sfen(game: dict[str, Any]) -> str:
    sfen = optional(game, "initialSfen", str)
    return Position.from_sfen(sfen).sfen() if sfen not in ("", "startpos") else START_SFEN
