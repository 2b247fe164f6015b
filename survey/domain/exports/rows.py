"""The rows of each exported table. They are read in chunks, so memory does not grow with them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import TypeVar

from django.db.models import F, QuerySet

from engine.records import Contestant, Record
from survey.analysis.anonymity import STRENGTH_QUESTION, Lettering, strength_band
from survey.domain import coding
from survey.domain.games.selection import BUNDLED_HUMANS
from survey.domain.games.storing import to_record
from survey.domain.results import selection
from survey.domain.results.selection import CHUNK_ROWS
from survey.models import Answer, Game, Participant, Question, Rating, Study
from survey.table_writing import Value

Row = dict[str, Value]
Code = TypeVar("Code", bound=coding.FinalCode | coding.CoderCode)


class StudyTables:
    """A method for each table of dictionary.toml. `public` leaves out what may not be published."""

    def __init__(self, study: Study, public: bool) -> None:
        self.study, self.public = study, public
        self._raters = selection.raters_of(study)
        if public:
            self._raters = self._raters.filter(may_share=True)
        self._games = selection.games_of(study).select_related("condition")
        brief = self._games.only("study", "number", "condition")
        self._game_names = {game.pk: (game.label, str(game.condition)) for game in brief}

    def ratings(self) -> Iterator[Row]:
        exclusions = selection.Exclusions(self.study)
        rows = _with_rater(
            selection.ratings_by(self._raters),
            "trial__participant",
            *("score", "remembered", "reason", "active_seconds", "furthest_move", "submitted_at"),
            position="trial__position",
            game_id="trial__game",
        )
        for row in rows.order_by("rater_number", "position").iterator(CHUNK_ROWS):
            game, condition = self._game_names[row["game_id"]]
            yield {
                **row,
                "participant": selection.rater_label(row["rater_number"]),
                "game": game,
                "condition": condition,
                "reason": row["reason"] if row["may_quote"] or not self.public else "",
                "left_out": exclusions.why(
                    row["rater_id"], row["game_id"], condition, row["remembered"]
                ),
                "submitted_at": self._time(row["submitted_at"]),
            }

    def participants(self) -> Iterator[Row]:
        lettering = Lettering(group.key for group in self.study.groups.all())
        for person in selection.raters_of(self.study).select_related("group").iterator(CHUNK_ROWS):
            # Those who are not published take a letter too, so that letters match the report's.
            letter = lettering.next(person.group.key)
            if self.public and not person.may_share:
                continue
            scale, strength = person.strength_scale, person.strength
            yield {
                "participant": person.label,
                "letter": letter,
                "group": person.group.key,
                "group_self_declared": person.group_self_declared,
                "finished": person.step == Participant.Step.DONE,
                "games_dealt": person.game_count,
                "games_rated": person.rated_count,
                "excluded": bool(person.exclusion_reason),
                "exclusion_reason": self._private(person.exclusion_reason),
                "strength_scale": scale,
                "strength": self._private(strength),
                "strength_band": None if strength is None else strength_band(scale, strength).label,
                "may_quote": person.may_quote,
                "may_share": person.may_share,
                "language": person.consent_language,
                "consent_version": person.consent_version,
                "external_id": self._private(person.external_id),
                "consented_at": self._time(person.consented_at),
                "finished_at": self._time(person.finished_at),
            }

    def questionnaires(self) -> Iterator[Row]:
        answers = selection.answers_by(self._raters)
        if self.public:
            answers = answers.exclude(question__key=STRENGTH_QUESTION).exclude(
                question__kind=Question.Kind.TEXT, participant__may_quote=False
            )
        asked = {name: f"question__{name}" for name in ("key", "stage", "kind")}
        rows = _with_rater(answers, "participant", "value", **asked)
        for row in rows.order_by("rater_number", "-stage", "question__order").iterator(CHUNK_ROWS):
            who = selection.rater_label(row["rater_number"])
            for answer in row["value"] if isinstance(row["value"], list) else [row["value"]]:
                yield {**row, "participant": who, "question": row["key"], "answer": answer}

    def codes(self) -> Iterator[Row]:
        for code, text in self._with_texts(coding.final_codes(self.study, remember=False)):
            yield {**text, "category": code.category, "status": code.status}

    def codings(self) -> Iterator[Row]:
        for code, text in self._with_texts(coding.coder_codes(self.study)):
            for category in code.categories or ("",):
                saw = code.saw_suggestions
                yield {**text, "coder": code.coder, "category": category, "saw_suggestions": saw}

    def marks(self) -> Iterator[Row]:
        ratings = selection.ratings_by(self._raters)
        for mark in selection.marks_in(self.study, ratings):
            yield mark._asdict()

    def games(self) -> Iterator[Row]:
        for game, record in self.records():
            yield {
                "game": game.label,
                "condition": str(game.condition),
                "moves": game.length,
                "moves_shown": len(game.shown_moves),
                "winner": game.winner,
                "ending": game.ending,
                "black_name": record.black.name,
                "white_name": record.white.name,
                "black_rating": game.black_rating,
                "white_rating": game.white_rating,
                "provenance": json.dumps(record.headers, ensure_ascii=False),
            }

    def records(self) -> Iterator[tuple[Game, Record]]:
        """The games. The people who played them never agreed to be named in public."""
        for game in self._games.iterator(100):
            record = to_record(game)
            if self.public:
                credited = game.generated or game.source.startswith(BUNDLED_HUMANS)
                headers = record.headers if credited else {}
                record = replace(record, black=Contestant(), white=Contestant(), headers=headers)
            yield game, record

    def _with_texts(self, codes: Iterable[Code]) -> Iterator[tuple[Code, Row]]:
        """Each code of an exported participant, with the columns that say whose text it is."""
        remaining = iter(codes)
        while batch := list(islice(remaining, CHUNK_ROWS)):
            texts = self._texts(batch)
            for code in batch:
                if text := texts.get((code.rating_id, code.answer_id)):
                    yield code, text

    def _texts(self, codes: list[Code]) -> dict[tuple[int | None, int | None], Row]:
        ratings = Rating.objects.filter(id__in={code.rating_id for code in codes})
        reasons = _with_rater(ratings, "trial__participant", "id", game_id="trial__game")
        answered = Answer.objects.filter(id__in={code.answer_id for code in codes})
        answers = _with_rater(answered, "participant", "id", key="question__key")
        texts: dict[tuple[int | None, int | None], Row] = {}
        for row in (*reasons, *answers):
            if row["may_share"] or not self.public:
                is_reason = "game_id" in row
                texts[(row["id"], None) if is_reason else (None, row["id"])] = {
                    "participant": selection.rater_label(row["rater_number"]),
                    "group": row["group"],
                    "game": self._game_names[row["game_id"]][0] if is_reason else "",
                    "question": row.get("key", ""),
                }
        return texts

    def _private(self, value: Value) -> Value:
        return None if self.public else value

    def _time(self, moment: datetime | None) -> Value:
        return self._private(moment.isoformat(timespec="seconds") if moment else None)


def _with_rater(rows: QuerySet, participant: str, *fields: str, **renamed: str) -> QuerySet:
    """Some fields of each row, with those of the participant at that path."""
    theirs = {"rater_id": "id", "rater_number": "number", "group": "group__key"}
    theirs |= {"may_quote": "may_quote", "may_share": "may_share"}
    renamed |= {name: f"{participant}__{field}" for name, field in theirs.items()}
    return rows.values(*fields, **{name: F(path) for name, path in renamed.items()})
