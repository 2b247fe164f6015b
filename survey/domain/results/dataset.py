"""A study's rows as a `Dataset`, each part read only when a section asks for it."""

from functools import cached_property

import pandas as pd
from django.core.cache import cache
from django.db.models import Count, Max

from survey.analysis.agreement import Agreement
from survey.analysis.dataset import AskedQuestion, Codes, Dataset, Rater, ShownGame
from survey.domain import coding
from survey.domain.coding.texts import Kind
from survey.domain.results import selection
from survey.domain.study.wording import in_language
from survey.models import Participant, Question, Study

COLUMNS = ["id", "participant", "group", "game", "condition", "position", "score", "remembered"]


class StudyDataset(Dataset):
    def __init__(self, study: Study) -> None:
        self.study = study
        self._participants = selection.raters_of(study)
        self._games = selection.games_of(study)
        # Ratings are read first: whoever made one is then sure to be among the participants.
        rows = list(
            selection.ratings_by(self._participants).order_by("id").values_list(
                "id", "trial__participant", "trial__game", "trial__position",
                "score", "remembered",
            )
        )  # fmt: skip
        people = self._participants.select_related("group").defer("draft", "activity")
        self._people = {person.pk: person for person in people}
        self._rater_labels = {pk: person.label for pk, person in self._people.items()}
        games = list(self._games.select_related("condition").only("study", "number", "condition"))
        self._game_labels = {game.pk: game.label for game in games}
        conditions = {game.pk: str(game.condition) for game in games}
        super().__init__(
            self._frame(rows, conditions),
            conditions=[condition.key for condition in study.conditions.all()],
            groups={g.key: in_language(g.label) or g.key for g in study.groups.all()},
            margin=study.equivalence_margin,
            primary_contrast=study.primary_contrast,
            notices=selection.notices(study),
        )

    def _frame(self, rows: list[tuple], conditions: dict[int, str]) -> pd.DataFrame:
        exclusions = selection.Exclusions(self.study)
        groups = {pk: person.group.key for pk, person in self._people.items()}
        records = [
            (
                *(pk, self._rater_labels[rater], groups[rater]),
                *(self._game_labels[game], conditions[game], position, score, remembered),
                exclusions.why(rater, game, conditions[game], remembered),
            )
            for pk, rater, game, position, score, remembered in rows
            if rater in groups
        ]
        return pd.DataFrame(records, columns=[*COLUMNS, "left_out"])

    @cached_property
    def raters(self) -> dict[str, Rater]:
        return {
            person.label: Rater(
                group=person.group.key,
                finished=person.step == Participant.Step.DONE,
                excluded=bool(person.exclusion_reason),
                may_quote=person.may_quote,
                may_share=person.may_share,
                strength_scale=person.strength_scale,
                strength=person.strength,
            )
            for person in self._people.values()
        }

    @cached_property
    def marks(self) -> pd.DataFrame:
        # A page and each of its figures want these, and reading every reason is slow. Ratings
        # are final, so their number and the newest of them tell whether anything has changed.
        ratings = selection.ratings_by(self._participants)
        state = ratings.aggregate(Count("id"), Max("id")).values()
        key = ":".join(
            map(str, ["marks", self.study.pk, self.study.created_at.timestamp(), *state])
        )
        rows = cache.get_or_set(
            key, lambda: [m[:3] for m in selection.marks_in(self.study, ratings)]
        )
        return pd.DataFrame(rows, columns=["participant", "game", "move"])

    @cached_property
    def questions(self) -> dict[str, AskedQuestion]:
        asked = sorted(self.study.questions.all(), key=lambda q: q.stage != Question.Stage.PRE)
        return {
            question.key: AskedQuestion(
                prompt=in_language(question.prompt),
                before=question.stage == Question.Stage.PRE,
                kind=question.kind,
                choices={each["key"]: in_language(each["label"]) for each in question.choices},
            )
            for question in asked
        }

    @cached_property
    def answers(self) -> pd.DataFrame:
        answers = selection.answers_by(self._participants).order_by("participant__number")
        stored = answers.values_list("id", "participant", "question__key", "value")
        rows = [(pk, self._rater_labels.get(rater), key, value) for pk, rater, key, value in stored]
        return pd.DataFrame(rows, columns=["id", "participant", "question", "value"])

    @cached_property
    def codes(self) -> Codes:
        reasons = self.ratings[["id", "participant", "game"]].to_numpy()
        answers = self.answers[["id", "participant", "question"]].to_numpy()
        texts: dict[tuple[int | None, int | None], tuple[str, str, str]] = {
            **{(pk, None): (rater, game, "") for pk, rater, game in reasons},
            **{(None, pk): (rater, "", question) for pk, rater, question in answers},
        }
        rows = [
            (*text, code.category, code.status)
            for code in coding.final_codes(self.study)
            if (text := texts.get((code.rating_id, code.answer_id)))
        ]
        return Codes(
            reason_categories=self._category_labels("reason"),
            answer_categories=self._category_labels("answer"),
            table=pd.DataFrame(
                rows, columns=["participant", "game", "question", "category", "status"]
            ),
        )

    def coding_statement(self) -> str:
        return coding.coding_summary(self.study).statement

    def coder_agreement(self) -> dict[str, Agreement]:
        labels = self._category_labels(None)
        return {
            labels[each.category]: Agreement(each.alpha, each.low, each.high, each.texts)
            for each in coding.category_agreement(self.study)
        }

    def _category_labels(self, kind: Kind | None) -> dict[str, str]:
        return {c.key: in_language(c.label) for c in coding.active_categories(self.study, kind)}

    def game(self, label: str) -> ShownGame:
        game = self._games.get(pk=self._game_id(label))
        return ShownGame(game.start_sfen, game.shown_moves, game.notation["japanese"])

    def game_lengths(self) -> dict[str, int]:
        sizes = self._games.values_list("id", "length", "cut_at")
        return {self._game_labels[pk]: min(length, cut or length) for pk, length, cut in sizes}

    def reasons(self, game: str) -> dict[str, str]:
        ratings = selection.ratings_by(self._participants).filter(trial__game=self._game_id(game))
        written = ratings.values_list("trial__participant", "reason")
        return {self._rater_labels.get(rater, ""): reason for rater, reason in written}

    def _game_id(self, label: str) -> int:
        return next(pk for pk, known in self._game_labels.items() if known == label)
