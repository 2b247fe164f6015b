"""How much a text resembles the bundled examples of each category, which are model-labelled.

This catches what the vocabulary cannot list: reasons that describe a category without naming it.
"""

import csv
from functools import cache
from importlib.resources import files

from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from survey.coding.fragments import Fragment, FragmentSpace, fragments
from survey.coding.rules import Evidence, read

_INVERSE_PENALTY = 30


def resemble(text: str) -> list[Evidence]:
    """The probability of each category. What is left over is the probability of none."""
    space, model = _fitted()
    scores = space.scores(_features(text), model.coef_)
    chances = softmax([score.value for score in scores])
    return [
        Evidence(str(category), float(chance), score.spans)
        for category, chance, score in zip(model.classes_, chances, scores, strict=True)
        if category
    ]


def _features(text: str) -> list[Fragment]:
    """The "mistake" of "not a mistake" is another feature than the plain one, and no evidence."""
    void = read(text).void
    return [
        (f"void:{name}", None)
        if span and any(start < span[1] and span[0] < end for start, end in void)
        else (name, span)
        for name, span in fragments(text)
    ]


@cache
def _fitted() -> tuple[FragmentSpace, LogisticRegression]:
    table = (files("survey.coding") / "data" / "model_labelled_examples.tsv").read_text("utf-8")
    rows = list(csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))
    space = FragmentSpace([_features(row["text"]) for row in rows])
    # Without an intercept, a text that resembles nothing favours nothing.
    model = LogisticRegression(C=_INVERSE_PENALTY, fit_intercept=False, solver="newton-cg")
    return space, model.fit(space.vectors, [row["categories"] for row in rows])
