import json

import pytest

from engine.records import Contestant, write_record
from tests.engine.records.samples import (
    JKF,
    JKF_GAME,
    LISHOGI,
    LISHOGI_GAME,
    MOVES,
    USI,
    game,
    read,
    refusal,
    result,
)

WON = (MOVES, "resign", "b")
PROBLEM = "4k4/9/4P4/9/9/9/9/9/9 b G"


def test_jkf_takes_the_main_line():
    moves = json.loads(json.dumps(JKF_GAME["moves"]))
    moves[2]["forks"] = [[{"move": {"piece": "FU"}}, {"special": "CHUDAN"}]]
    assert result(game(json.dumps({"header": {}, "moves": moves}))) == WON


def test_jkf_made_from_ki2_has_no_origins():
    move = {"to": {"x": 5, "y": 8}, "piece": "KI", "relative": "R"}
    pawn = {"to": {"x": 3, "y": 4}, "piece": "FU"}
    assert game(json.dumps({"moves": [{}, {"move": move}, {"move": pawn}]})).moves == (
        "4i5h",
        "3c3d",
    )


def test_written_jkf_has_what_viewers_need():
    recapture = json.loads(write_record(game(JKF), "jkf"))["moves"][4]["move"]
    assert recapture == JKF_GAME["moves"][4]["move"] | {"capture": "UM"}


@pytest.mark.parametrize(
    "text",
    [
        JKF + JKF,
        json.dumps([JKF_GAME, JKF_GAME]),
        json.dumps([JKF_GAME, LISHOGI_GAME], indent=0),
        f"{LISHOGI}{{}}\n\n{LISHOGI}",
    ],
)
def test_ways_to_hold_two_games(text):
    games, errors = read(text)
    assert ([result(record) for record in games], errors) == ([WON, WON], [])


def test_a_cut_line_of_ndjson_costs_only_itself():
    for length in range(1, len(LISHOGI) - 1):
        games, errors = read(f"{LISHOGI}{LISHOGI[:length]}\n{LISHOGI}")
        assert (len(games), [error.line for error in errors]) == (2, [2]), length


def test_lishogi_players_date_and_clock():
    record = game(LISHOGI)
    assert (record.black, record.white) == (Contestant("Kou", 1500), Contestant("Otsu", 1620))
    assert record.headers == {
        "SITE": "https://lishogi.org/aaaaaaaa",
        "START_TIME": "2024/05/01 10:00:00",
        "TIME": "600+30+0",
    }


@pytest.mark.parametrize(
    ("status", "ending"),
    [
        ("outoftime", "timeout"),
        ("perpetualCheck", "foul"),
        ("impasse27", "declaration"),
        ("new", None),
    ],
)
def test_lishogi_names_the_winner_whoever_was_to_move(status, ending):
    text = json.dumps(LISHOGI_GAME | {"status": status, "winner": "gote"})
    assert result(game(text)) == (MOVES, ending, "w")


@pytest.mark.parametrize(
    "text",
    [
        USI,
        USI.removeprefix("position "),
        USI.removeprefix("position startpos moves "),
        USI.replace(" 8h2b+", "\n8h2b+"),
        USI.replace(" moves", "\nmoves"),
        "# my game\n" + "\n".join([*MOVES, "resign"]),
    ],
)
def test_usi_spellings(text):
    assert result(game(text)) == WON


@pytest.mark.parametrize("start", ["position sfen {} 57", "sfen {}", "{} 1", "{}"])
def test_an_sfen_is_kept_with_move_number_1(start):
    record = game(start.format(PROBLEM) + " moves G*5b")
    assert (record.start_sfen, record.moves) == (f"{PROBLEM} 1", ("G*5b",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JKF[:-20], "the JSON is damaged or cut short"),
        (JKF.replace('"KA"', '"XX"', 1), "in moves[3], `piece` cannot be “XX”"),
        (JKF.replace('"x": 7', '"x": 0', 1), "in moves[1], `from` cannot be “(0, 7)”"),
        (JKF.replace('"move"', '"mov"', 1), "in moves[1], there is neither `move` nor `special`"),
        ('{"name": "x"}', "neither JKF nor a game from lishogi"),
        ("[]", "the file holds no game"),
        ('{"start_sfen": "", "version": 2}', "upgrade shogi-turing"),
        (LISHOGI.replace("standard", "minishogi"), "this is “minishogi”: only standard shogi"),
        ("startpos moves 7g7f 3c3x", "line 1: cannot read move 2, “3c3x”"),
        ("startpos moves resign 7g7f", "“7g7f” comes after the end"),
        ("sfen rbsgk/4p/5/P4/KGSBR b - 1", "not the SFEN of a 9×9 position"),
        ("sfen 4k4/4G4/9/9/9/9/9/9/9 b - 1", "White is in check but is not to move"),
        ("sfen 3kk4/9/9/9/9/9/9/9/9 b - 1", "one player has two kings"),
    ],
)
def test_a_refusal_names_the_cause(text, message):
    assert message in str(refusal(text))
