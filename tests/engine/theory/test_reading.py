import io

import openpyxl
import pytest

from engine.errors import EngineError
from engine.theory.reading import read_game
from tests.game_trees import solved

PAYOFFS = [[1.5, -2, 3], [4, 5, -6]]
LABELS = ("a", "b"), ("x", "y", "z")
NUMBERED = ("#1", "#2"), ("#1", "#2", "#3")
NFG = 'NFG 1 R "" { "A" "B" } '
EFG = 'EFG 2 R "" { "A" "B" }\n'


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (",x,y,z\na,1.5,-2,3\nb,4,5,-6", LABELS),
        ("engine,x,y,z\r\na,3/2,-2,3\r\nb,4,5,-6\r\n", LABELS),
        ("sep=;\n;x;y;z\na;1,5;-2;3\nb;4;5;-6\n", LABELS),
        ("Payoffs,,,,\n,,,,\n,,x,y,z\n,a,150%,(2),+3\n,b,4,5,−6\n,,,,\nA note,,,,", LABELS),
        ('"x"\t"y"\t"z"\n"a"\t１．５\t▲２\t3\n"b"\t4\t5\t-6e0\n', LABELS),
        ("x,y,z,engine\n1.5,-2,3,a\n4,5,-6,b", LABELS),
        ("x,y,z,\n1.5,-2,3,a\n4,5,-6,b", LABELS),
        ("1.5,-2,3,a\n4,5,-6,b", (LABELS[0], NUMBERED[1])),
        ("1,2,3,strategy\n1.5,-2,3,a\n4,5,-6,b", (LABELS[0], ("1", "2", "3"))),
        (",x,y,z,why\na,1.5,-2,3,too slow\nb,4,5,-6,", LABELS),
        ("engine,x,y,z\na,1.5,-2,3\nb,4,5,-6,,see below", LABELS),
        (",備考,x,y,z\na,2019,1.5,-2,3\nb,,4,5,-6", LABELS),
        ("x,y,z,Notes,name\n1.5,-2,3,old,a\n4,5,-6,new,b", LABELS),
        ("Notes,x,y,z,name\nold,1.5,-2,3,a\n,4,5,-6,b", LABELS),
        ("x,y,z,note\na,1.5,-2,3,old\nb,4,5,-6,new", LABELS),
        ("x,y,z,Notes\n1.5,-2,3,old\n4,5,-6,new", (NUMBERED[0], LABELS[1])),
        ("1.5,-2,3,\n\n4,5,-6,\n", NUMBERED),
        ("1,5;-2;3\n4;5;-6", NUMBERED),
        ("# saved by numpy\n1.5e+00 -2  3\n4 5 -6\n", NUMBERED),
        ("x,y,z\n1.5,-2,3\n4,5,-6", (NUMBERED[0], LABELS[1])),
        ("a,1.5,-2,3\nb,4,5,-6", (LABELS[0], NUMBERED[1])),
        ("Strategy,1,2,3\na,1.5,-2,3\nb,4,5,-6\nSource: ours", (LABELS[0], ("1", "2", "3"))),
        ("row\\column,x,y,z\n1,1.5,-2,3\n2,4,5,-6", (("1", "2"), LABELS[1])),
        ("①,1.5,-2,3\n②,4,5,-6", (("①", "②"), NUMBERED[1])),
        (",0,1,2\n0,1.5,-2,3\n1,4,5,-6", (("0", "1"), ("0", "1", "2"))),
        (",x,y,z\n1,1.5,-2,3\n2,4,5,-6", (("1", "2"), LABELS[1])),
        (",x,x,\tz\n先手,1.5,-2,3\n後手,4,5,-6", (("先手", "後手"), ("x#1", "x#2", "z"))),
        (NFG + '{ 2 3 } "note" 1.5 -1.5 4 -4 -2 2 5 -5 3 -3 -6 6', NUMBERED),
        (
            NFG + '{ { "a" "b" } { "x" "y" "z" } } "" { { "" -6, 7 } { "" 3/2, -.5 } { "" 4 -3 } '
            '{ "" -2 3 } { "" 5 -4 } { "" 3 -2 } } 2 3 4 5 6 1',
            LABELS,
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_matrix_as_people_save_it(text, labels, encoding):
    game = read_game(text.encode(encoding), "game.txt")
    assert (game.payoffs.tolist(), (game.rows, game.columns)) == (PAYOFFS, labels)


@pytest.mark.parametrize(
    ("text", "payoffs"),
    [
        ("7", [[7]]),
        ("1,2", [[1, 2]]),
        ("1\n2", [[1], [2]]),
        ('"1,500.5","2,000"', [[1500.5, 2000]]),
        ("1.500,5;2.000", [[1500.5, 2000]]),
    ],
)
def test_thin_matrices_and_thousands(text, payoffs):
    assert read_game(text.encode(), "game.csv").payoffs.tolist() == payoffs


def test_a_column_of_notes_is_reported():
    assert read_game(b",x,y,why\na,1,2,slow\nb,3,4,", "game.csv").notes == (4,)


def test_a_workbook():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in (["Title"], [], [None, *LABELS[1]], ["a", *PAYOFFS[0]], ["b", *PAYOFFS[1]]):
        book.active.append(row)
    book.create_sheet("empty")
    book.save(stream)
    game = read_game(stream.getvalue(), "game.xlsx")
    assert (game.payoffs.tolist(), (game.rows, game.columns)) == (PAYOFFS, LABELS)


def test_every_form_that_gambit_allows_in_a_tree():
    result = solved(
        r"""EFG 2 D "a \"title\" { }" { "A" "" } "two
        lines" c "" 7 "" { "" 0.333333 "" 0.333333 "" .333333 } 1 "stake" { 10 -4 }
        p "" 1 40 "" { "\"up\"" "down" } 0 t "" 2 "win" {3,-3} t "" 0
        p "" 1 40 0 t "" 0 t "" 2
        p "" 1 40 "" { "\"up\"" "down" } 3 "bonus" { 3/2, -1.5 } t "" 2 t "" 0"""
    )
    assert result["maxmin_behavioural"] == pytest.approx(12.5)
    assert result["players"] == ["A", "Player 2"]
    assert result["strategies"][0] == {"#40": {'"up"': 1, "down": 0}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "the file is empty"),
        ("just words", "found no payoffs"),
        ("1,2\n3", "line 2, payoff 2: it is missing"),
        ("1,2\n3,x", "line 2, payoff 2: 'x' is not a number"),
        ("x,2\n3,4", "line 1, payoff 1: 'x' is not a number"),
        (",x,y\na,1,?\nb,2,TBD", "line 2, payoff 2: '\\?' is not a number"),
        (",x,y\na,1,3pts\nb,2,4pts", "line 2, payoff 2"),
        ("1,2\n3,4,a\n5,6,b", "line 1: .* payoffs or headings"),
        ("nan,nan\n3,4", "line 1"),
        ("1,1e999\n3,4", "line 1, payoff 2"),
        (",x,y\na,1,2\nb,,", "line 3, payoff 1: it is missing"),
        (",x,y\na,,\nb,1,2", "line 2"),
        (",x,y\na,?,?\nb,1,2", "line 2"),
        (",x,y,z\na,1,2\nb,3,4", "line 1: 3 labels, but the rows below have 2"),
        (",x,y\na,1,2\nTotal,1,2", "remove the totals"),
        ('"1,234",2\n3,4', "may mark decimals or thousands"),
        ('1,2\n3,"4', "line 2: a quote opens here"),
        (NFG + "{ 1 2 }\n1 -1\n2 -1", "line 3: the game is not constant-sum"),
        (NFG + "{ 2 2 } 1 -1", "expected another payoff for a 2 × 2 game"),
        (NFG + "{ 1 1 } 1 -1 5", "expected the end of the file"),
        (NFG + "{ 0 1 }", "no strategies"),
        (NFG + "{ 99999999999 99999999999 }", "more than 1,000,000 cells"),
        (NFG + '{ 1 1 } { { "" 1 -1 } } 2', "there is no outcome 2"),
        ('NFG 1 R "" { "A" "B" "C" }', "only two-player games"),
        (EFG + 'p "" 1 1 "" { "a" "b" } 0\nt "" 0', "line 3: expected a node"),
        (EFG + 't "" 0\nt "" 0', "line 3: expected the end of the file"),
        (EFG + 'p "" 3 1 "" { "a" } 0', "line 2: expected the player's number"),
        (EFG + 'p "" 1 1 0', "set 1 is new, but has no actions"),
        (EFG + 'p "" 1 1 "" { } 0', "set 1 has no actions"),
        (EFG + 'p "" 1 1 "" { "a" } 0\np "" 1 1 "" { "a" "b" } 0', "line 3: .* other actions"),
        (EFG + 'c "" 1 "" { "a" 1/2 "b" 0.4 } 0', "add up to 0.9, not 1"),
        (EFG + 'c "" 1 "" { "a" 2 "b" -1 } 0', "negative"),
        (EFG + 'c "" 1 "" { "a" 1/0 } 0', "expected the action's probability"),
        (EFG + 't "" 4', "outcome 4 is new"),
        (EFG + 't "never closed 0', "never closed"),
        (EFG + 'p "" 1 1 "" { "a" } 1 "" { 1 -1 }\nt "" 1 "" { 2 -2 }', "other payoffs before"),
        (EFG + 'p "" 1 1 "" { "a" "b" } 0 t "" 0\nt "" 1 "" { 1 1 }', "line 3: .* constant-sum"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(EngineError, match=f"^game.txt.*{message}"):
        read_game(text.encode(), "game.txt")
