import pytest

from survey.analysis.anonymity import Lettering, strength_band


def test_letters_are_the_papers_and_never_repeat():
    lettering = Lettering(["professional", "amateur", "student"])
    groups = ["amateur", "professional", "student", *["amateur"] * 27]
    letters = [lettering.next(group) for group in groups]
    assert letters[:4] == ["A", "a", "A2", "B"]
    assert letters[-3:] == ["Z", "AA", "AB"]


@pytest.mark.parametrize(
    ("scale", "strength", "label"),
    [
        ("club24", 2099, "R1800-2099"),
        ("club24", 2100, "R2100-2399"),
        ("professional", 9, "7-9 dan"),
        ("wars", 1, "1-3 dan"),
        ("wars", 0, "1-3 kyu"),
        ("amateur_dan", -3, "4-6 kyu"),
    ],
)
def test_strength_bands(scale, strength, label):
    assert strength_band(scale, strength).label == label
