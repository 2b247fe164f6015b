"""A game as 81Dojo's API gives it: CSA text inside JSON."""

from typing import Any

from engine.files.errors import InputError
from engine.records.errors import RecordError
from engine.records.formats import csa
from engine.records.formats.json_values import checked, text
from engine.records.transcript import Passage, Transcript


def parse(game: dict[str, Any], line: int) -> Transcript:
    contents = text(checked(game["contents"], str, "contents"))
    try:
        transcript = csa.parse(Passage(1, "\n".join(contents.splitlines())))
    except InputError as error:
        raise RecordError(f"in `contents`, {error}") from None
    transcript.lines = [line] * len(transcript.moves)
    transcript.headers.setdefault("SITE", "81Dojo")
    return transcript
