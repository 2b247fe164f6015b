import pytest

from survey.domain.blinding import blinding_warnings, check_blinding
from survey.domain.blinding.matching import match_to_humans
from survey.domain.errors import DomainError
from survey.domain.games import provenance
from survey.domain.games.cutting import Cut, cut_games
from tests.survey.games.making import add, rated

LENGTHS = (80, 90, 100, 110, 120)
HANDICAP = "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
ONE_OPENING = ["7g7f"] * 12


def fill(study, key, role="rated", planted=lambda place: {}):
    """Five games that are alike in every condition, but for what is planted."""
    for place, length in enumerate(LENGTHS):
        usual = {
            "length": length,
            "winner": "bw"[place % 2],
            "losses": [100 + 10 * place] * 200,
            "played_on": 10 + place,
        }
        add(study, key, role, **usual | planted(place))


def findings(study):
    study.refresh_from_db()
    return [finding.key for finding in check_blinding(study).findings]


def test_conditions_that_are_alike_raise_no_warning(draft):
    fill(draft, "human")
    fill(draft, "noise", planted=lambda n: {"length": LENGTHS[n] + 8, "mate_on_board": n == 0})
    assert findings(draft) == []


@pytest.mark.parametrize(
    ("key", "planted", "expected"),
    [
        ("noise", lambda n: {"length": 130 + n}, ["length"]),
        ("noise", lambda n: {"length": 60 + n}, ["length"]),
        ("noise", lambda n: {"mate_on_board": n < 2}, ["mate"]),
        ("human", lambda n: {"ending": "timeout"} if n == 0 else {}, ["irregular_ending"]),
        ("noise", lambda n: {"played_on": 40}, ["played_on"]),
        ("noise", lambda n: {"winner": "b"}, ["won"]),
        ("human", lambda n: {"start_sfen": HANDICAP} if n == 0 else {}, ["handicap"]),
        ("noise", lambda n: {"moves": [f"{n}", "5i5c"] + [f"{n}"] * 98}, ["entering_king"]),
        ("noise", lambda n: {"moves": ONE_OPENING + [f"{n}"] * 88}, ["repeated_opening"]),
        (
            "human",
            lambda n: {"moves": ["7g7f"] * LENGTHS[n]} if n < 2 else {},
            ["repeated_opening", "duplicates"],
        ),
        ("noise", lambda n: {"moves": [f"{n}"] * (50 + n) + ["1a1b"] * 40}, ["duplicates"]),
        ("noise", lambda n: {"length": 30} if n == 0 else {}, ["short"]),
        ("noise", lambda n: {"losses": [200, 120] * 100}, ["loss"]),
        ("noise", lambda n: {"losses": [120, 200] * 100}, []),
        ("noise", lambda n: {"losses": None}, ["unmeasured"]),
        ("human", lambda n: {"black_name": "me"} if n < 2 else {}, ["one_player"]),
        ("noise", lambda n: {"black_name": "my engine", "bot_suspected": True}, []),
        ("human", lambda n: {"bot_suspected": n == 3}, ["program"]),
        ("human", lambda n: {"losses": [120, 10] * 100} if n == 2 else {}, ["accuracy"]),
    ],
)
def test_a_planted_imbalance_is_the_only_one_found(draft, key, planted, expected):
    fill(draft, key, planted=planted)
    fill(draft, "noise" if key == "human" else "human")
    assert findings(draft) == expected


def test_a_warning_names_the_condition_and_the_figures(draft):
    fill(draft, "proposed")
    fill(draft, "noise", planted=lambda n: {"length": 160})
    fill(draft, "human")
    assert blinding_warnings(draft) == [
        "The length of a game gives its condition away. "
        "Mean length, in moves: noise 160, against human 100."
    ]


def test_an_opening_that_comes_back_in_every_engine_condition_is_found(draft):
    fill(draft, "human")
    for key in ("noise", "proposed"):
        fill(draft, key, planted=lambda n, key=key: {"moves": [f"{n}"] * 12 + [f"{key}{n}"] * 88})
    assert findings(draft) == ["repeated_opening"]


def long_mates(place):
    return {"length": 150 + place, "mate_on_board": True, "winner": "b"}


def test_cutting_at_one_move_mends_length_ending_and_winner(draft):
    fill(draft, "human")
    fill(draft, "noise", planted=long_mates)
    assert findings(draft) == ["length", "mate", "won"]
    cut_games(draft, Cut("last", 10))
    assert findings(draft) == ["length", "won"]
    cut_games(draft, Cut("first", 70))
    assert findings(draft) == []


def test_matching_mends_them_with_whole_games_and_is_recorded(draft):
    fill(draft, "human")
    fill(draft, "noise", planted=long_mates)
    fill(draft, "noise", "pool", lambda n: {"moves": ONE_OPENING + [f"{n}"] * (LENGTHS[n] - 12)})
    fill(draft, "noise", "pool", lambda n: {"length": LENGTHS[n] + 2})
    assert [condition.key for condition in match_to_humans(draft)] == ["noise"]
    assert findings(draft) == []
    chosen = rated(draft, "noise")
    assert sorted(game.length // 10 * 10 for game in chosen) == list(LENGTHS)
    assert provenance.describe(draft.provenance[-1]) == (
        f"Drew {', '.join(game.label for game in chosen)} for “noise” from 15 games, "
        "matched to the human games."
    )


def test_matching_uses_strength_once_every_candidate_is_measured(draft):
    fill(draft, "human")
    fill(draft, "noise", planted=lambda n: {"losses": [400] * 200})
    fill(draft, "noise", "pool", lambda n: {"length": LENGTHS[n] + 4})
    assert findings(draft) == ["loss"]
    match_to_humans(draft)
    assert findings(draft) == []


def test_matching_keeps_the_mix_of_short_and_long_books(draft):
    def numbered(first, **fields):
        return lambda n: {"generated": True, "provenance": {"GAME": str(first + 2 * n)}} | fields

    fill(draft, "human")
    fill(draft, "noise", "pool", numbered(1))
    fill(draft, "noise", "pool", numbered(2, length=125))
    match_to_humans(draft)
    numbers = [int(game.provenance["GAME"]) for game in rated(draft, "noise")]
    assert numbers[:3] == [1, 3, 5]
    assert [number % 2 for number in numbers[3:]] == [0, 0]


def test_matching_says_what_it_lacks(draft):
    fill(draft, "noise")
    with pytest.raises(DomainError, match="Choose the human games first"):
        match_to_humans(draft)
    fill(draft, "human")
    with pytest.raises(DomainError, match="No condition has spare games"):
        match_to_humans(draft)
