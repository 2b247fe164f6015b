"""A few questions on a board, which anyone who plays shogi can answer."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from survey.domain.study.wording import Wording
from survey.models import Question


@dataclass(frozen=True)
class BoardQuestion:
    key: str
    sfen: str
    prompt: Wording
    choices: list[dict[str, Any]]
    right: str
    kind: str = Question.Kind.SINGLE
    required: bool = True


@cache
def board_questions() -> tuple[BoardQuestion, ...]:
    quiz = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for question in quiz["questions"]:
        question["choices"] = [
            {"key": key, "label": quiz["choices"][key]} for key in question["choices"]
        ]
    return tuple(BoardQuestion(**question) for question in quiz["questions"])


def count_right(answers: Mapping[str, object] | None) -> int | None:
    """None for someone who has not been asked."""
    if answers is None:
        return None
    return sum(answers.get(question.key) == question.right for question in board_questions())
