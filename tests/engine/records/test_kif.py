import pytest

from engine.records import Contestant, Record, write_record
from tests.engine.records.samples import KI2, KIF, MOVES, game, read, refusal, result

WON = (MOVES, "resign", "b")
OPENING = "手数----指手--\n1 ７六歩(77)\n2 ３四歩(33)\n"
DIAGRAM = """\
後手の持駒：残り全部
  ９ ８ ７ ６ ５ ４ ３ ２ １
+---------------------------+
| ・ ・ ・ ・v玉 ・ ・ ・ ・|一
| ・ ・ ・ ・ 金 ・ ・ ・ ・|二
| ・ ・ ・ ・ ・ ・ ・ ・ ・|三
| ・ ・ ・ ・ ・ ・ ・ ・ ・|四
| ・ ・ ・ ・ ・ ・ ・ ・ ・|五
| ・ ・ ・ ・ ・ ・ ・ ・ ・|六
| ・ ・ ・ ・ ・ ・ ・ ・ ・|七
| ・ ・ ・ ・ ・ ・ ・ ・ ・|八
|v杏 ・ ・ ・ ・ ・ ・ ・ 竜|九
+---------------------------+
先手の持駒：角　歩十一
手数＝45  ▲５二金打  まで
"""
DIAGRAM_SFEN = "4k4/4G4/9/9/9/9/9/9/+l7+R w B11Prb3g4s4n3l7p 1"


def test_everything_that_a_kif_states_is_kept():
    assert game(KIF) == Record(
        moves=MOVES,
        black=Contestant("甲", rating=1500),
        white=Contestant("乙", rank="二段"),
        winner="b",
        ending="resign",
        times=(1, 2, 3, 64, 5),
        headers={"START_TIME": "2024/05/01 10:00:00"},
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("同　銀", "同銀"),
        ("同　銀", "同 銀　"),
        ("同　銀", "２二同銀"),
        ("同　銀", "仝銀"),
        ("７六歩(77)", "76歩（７７）"),
        ("   1 ７六", "1７六"),
        ("   1 ７六", "１　▲７六"),
        ("   1 ７六", "1. ☗７六"),
        ("   1 ７六", "1手目 ７六"),
        ("４五角打", "４五角"),
        ("４五角打", "４五角打(00)"),
        ("角成(88)", "角(88)成"),
        ("：", ":"),
        (" ", "\u00a0"),
        (" ", "\t"),
        ("\n", "\u200b  \n\n"),
        ("\n", "\n*７六歩：まで1手で後手の勝ち\n# 変化：1手\n&しおり\n"),
        ("00:00:02)", "00:00:02)+  * [%eval 0.3]"),
        ("手数----指手---------消費時間--\n", ""),
        ("手合割：平手", "未知の項目：▲７六歩型\n2024年 春の大会\n▲甲 △乙"),
        ("の勝ち\n", "の勝ち\n次は▲２六歩も試したい。\n10 comments\n"),
        ("の勝ち\n", "の勝ち\n\n変化：1手\n手数----指手--\n1 ２六歩(27)\n2 中断\n"),
    ],
)
def test_other_spellings_give_the_same_game(old, new):
    assert old in KIF
    assert result(game(KIF.replace(old, new))) == WON


@pytest.mark.parametrize(
    "text",
    [
        "▲７六歩△３四歩▲２二角成△同銀▲４五角まで5手で先手の勝ち",
        "☗7六歩、☖3四歩、☗2二角成、☖同 銀、☗4五角打 ☖投了",
        "▲\ufe0e76歩 ▽34歩 ▲22角成 ▽同銀 ▲45角\n投了",
        "７六歩 ３四歩 ２二角成 同銀 ４五角\nまで、5手で甲の勝ち",
        f"<html><body><script>a<b</script><p>{KI2.replace(chr(10), '<br>').replace(' ', '&nbsp;')}",
    ],
)
def test_ki2_as_it_is_pasted(text):
    assert result(game(text)) == WON


@pytest.mark.parametrize(
    ("clock", "seconds"),
    [
        ("(0:7/)", 7),
        ("(90:00/3:00:00)", 5400),
        ("(1:02:03 / 4:00:00)", 3723),
        ("(0:01.5/0:1)", 1.5),
    ],
)
def test_clocks(clock, seconds):
    assert game(f"1 ７六歩(77) {clock}\n2 ３四歩(33) (--:--/--:--)").times == (seconds, None)


@pytest.mark.parametrize(
    ("closing", "ending", "winner"),
    [
        ("3 投了", "resign", "w"),
        ("3 投了\nまで2手で先手の勝ち", "resign", "b"),
        ("3 投了\n4 中断\nまで3手で中断", "resign", "w"),
        ("3 後手反則負け", "foul", "b"),
        ("3 後手投了 * 先手の負けに見えた", "resign", "b"),
        ("まで先手の勝ち", "resign", "b"),
        ("3 Time-up", "timeout", "w"),
        ("3 反則勝ち", "foul", "b"),
        ("3 反則負け", "foul", "w"),
        ("3 入玉勝ち", "declaration", "b"),
        ("3 千日手", "repetition", None),
        ("3 不戦敗", None, "w"),
        ("*時間切れにて終局", "timeout", "w"),
        ("*反則手にて終局", "foul", "b"),
        ("*接続切れにて終局", "interrupt", "w"),
        ("まで2手で先手の時間切れにより後手の勝ち", "timeout", "w"),
        ("まで2手で後手の反則負け", "foul", "b"),
        ("まで2手で持将棋", "impasse", None),
        ("", None, None),
    ],
)
def test_endings(closing, ending, winner):
    assert result(game(OPENING + closing)) == (MOVES[:2], ending, winner)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OPENING + "3 ２六獅子(27)", "line 4: cannot read the move “3 2六獅子(27)”"),
        (OPENING + "3 ２六歩(27", "line 4: cannot read the move"),
        (OPENING + "3 ２六歩(20)", "line 4: cannot read the move"),
        (OPENING + "3", "line 4: cannot read the move"),
        (OPENING + "x3 ２六歩(27) ( 0:01/00:00:01)", "line 4: cannot read the move"),
        (OPENING + "5 ２六歩(27)", "line 4: move 5 comes where move 3 should"),
        (OPENING + "5 投了", "line 4: move 5 comes where move 3 should"),
        (OPENING + "3 ２六銀(27)", "line 4: move 3, “2六銀(27)”, is illegal: Black has no silver"),
        (
            OPENING + "3 ２五歩(27)",
            "line 4: move 3, “2五歩(27)”, is illegal: the piece cannot move",
        ),
        (OPENING + "3 投了\n4 ２六歩(27)", "line 5: the move “2六歩(27)” comes after the end"),
        ("手数----指手-- 1 ７六歩(77) 2 ３四歩(33)", "line 1: cannot read the move"),
        ("1 同　歩(77)", "line 1: move 1, “同 歩(77)”, says 同, but no move comes before it"),
        ("▲５八金", "line 1: move 1, “▲5八金”, is ambiguous: it could be the piece on 49 or 69"),
        ("▲７六歩 ▲２六歩", "line 1: move 2, “▲2六歩”, is out of turn"),
        ("▲７六歩\n△３四ふ", "line 2: cannot read the move “△3四ふ”"),
        (
            "▲７六歩\nまで9手で先手の勝ち",
            "line 2: the summary counts 9 moves, and the record has 1",
        ),
        ("手合割：トンボ\n" + OPENING, "line 1: the handicap “トンボ” needs a diagram"),
        ("手合割：安南将棋\n" + OPENING, "line 1: this is “安南将棋”: only standard shogi"),
        (DIAGRAM.replace("v杏 ・", "v杏"), "line 12: “|v杏 ・"),
        (DIAGRAM.replace("角", "角三"), "line 1: the position has 3 bishops, and a set has 2"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(text, message):
    assert f"sample, {message}" in str(refusal(text))


def test_a_diagram_gives_the_position_the_turn_and_the_square_of_a_recapture():
    record = game(DIAGRAM + "46 同　玉(51)\n47 中断")
    assert (record.start_sfen, record.moves) == (DIAGRAM_SFEN, ("5a5b",))


def test_a_collection_of_diagrams():
    games, errors = read(f"作者：甲\n先手：詰方\n{DIAGRAM}先手：詰方\n作者：乙\n{DIAGRAM}")
    assert [(r.start_sfen, r.headers["作者"]) for r in games] == [
        (DIAGRAM_SFEN, "甲"),
        (DIAGRAM_SFEN, "乙"),
    ]
    assert errors == []


def test_a_diagram_whose_spaces_a_web_page_collapsed():
    assert game(DIAGRAM.replace(" ", "")).start_sfen == DIAGRAM_SFEN


@pytest.mark.parametrize("name", ["二枚落ち", "二枚落", "2枚落ち", "２枚落ち　", "飛角落ち"])
def test_handicap_names(name):
    record = game(f"手合割：{name}\n下手：甲\n上手：乙\n△６二銀")
    assert record.start_sfen == "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
    assert (record.black.name, record.white.name) == ("甲", "乙")


def test_a_bad_game_among_joined_files_costs_only_itself():
    second = KIF.replace("３四歩", "３四ふ")
    games, errors = read(KIF + "終了日時：2024/05/02\n" + second + KI2.replace("甲", "丙"))
    assert [(r.black.name, r.moves) for r in games] == [("甲", MOVES), ("丙", MOVES)]
    assert games[0].headers["END_TIME"] == "2024/05/02"
    assert [error.line for error in errors] == [20]


def test_the_layout_is_that_of_kifu_for_windows():
    written = write_record(game(KIF), "kif")
    assert written == "#KIF version=2.0 encoding=UTF-8\n" + KIF.replace(
        "         ( 0:06/00:01:12)", ""
    )
