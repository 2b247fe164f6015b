"""What each site and app writes, beyond the samples in data/records."""

import json
from dataclasses import replace

import pytest

from engine.records import Contestant, Record, write_record
from engine.records.facts import TimeControl, site, time_control
from engine.records.ranks import grade, rank_name
from tests.engine.records.samples import CSA, KIF, LISHOGI_GAME, MOVES, game, read, refusal

KEEPING = ["json", "kif", "ki2", "csa", "jkf"]


def programs(record):
    return record.black.program, record.white.program


def lishogi(**changes):
    return game(json.dumps(LISHOGI_GAME | changes))


@pytest.mark.parametrize(
    "name",
    [
        "Lv1 ひよこ",
        "Ｌｖ４０　ピヨ帝(R2610)",
        "COM_x",
        ":Ayumi(900)",
        "Gekisashi_5k",
        "bot",
        "a(3100)",
    ],
)
def test_a_program_is_known_by_its_name(name):
    assert programs(game(KIF.replace("乙 二段", name))) == (False, True)


@pytest.mark.parametrize(
    "name", ["ピヨ太郎", "Lv99 勇者", "COMET", "sitcom_fan", "a:b", ":)", "abbot"]
)
def test_a_person_with_a_like_name_is_none(name):
    assert programs(game(KIF.replace("乙 二段", name))) == (False, False)


@pytest.mark.parametrize(
    "headers", ["$EVENT:wdoor+floodgate-300-10F", "$PLAYER:x\n$SEED:1\n$GAME:1"]
)
def test_some_games_are_between_programs_whatever_the_names(headers):
    assert programs(game(CSA.replace("PI\n", f"{headers}\nPI\n"))) == (True, True)


@pytest.mark.parametrize("file_format", KEEPING)
@pytest.mark.parametrize("headers", [{}, {"EVENT": "floodgate"}])
def test_a_correction_in_either_direction_is_written_and_read(file_format, headers):
    sides = Contestant("COM_a", program=False), Contestant("b", program=True)
    record = Record(MOVES, black=sides[0], white=sides[1], headers=headers)
    assert game(write_record(record, file_format)) == record


def test_json_of_the_first_release_gets_its_programs():
    written = json.loads(write_record(Record(MOVES, white=Contestant("COM_a")), "json"))
    assert (written["black"].pop("program"), written["white"].pop("program")) == (False, True)
    assert programs(game(json.dumps(written))) == (False, True)


def test_lishogi_says_who_is_a_program():
    robot = LISHOGI_GAME["players"] | {"sente": {"user": {"name": "Kou", "title": "BOT"}}}
    assert programs(lishogi(players=robot)) == (True, False)
    assert programs(lishogi(status="cheat")) == (False, True)
    assert programs(lishogi(status="cheat", winner=None)) == (True, True)


def test_a_provisional_rating_is_none():
    new = LISHOGI_GAME["players"] | {"sente": {"name": "Kou", "rating": 1500, "provisional": True}}
    assert (lishogi(players=new).black.rating, lishogi(players=new).white.rating) == (None, 1620)
    assert game(KIF.replace("甲(1500)", "甲 (1500?)")).black == Contestant("甲")
    dojo = game("V2\nN+a\nN-b\nI+*1500,392,x\nI-1240,250,x\nPI\n+\n+7776FU\n")
    assert (dojo.black.rating, dojo.white.rating) == (None, 1240)


def test_a_lishogi_draw_is_a_repetition_only_if_the_board_shows_one():
    assert lishogi(status="draw", winner=None).ending == "impasse"
    shuffled = lishogi(status="draw", winner=None, moves="2h3h 8b7b 3h2h 7b8b " * 3)
    assert shuffled.ending == "repetition"


def test_lishogi_gives_its_periods_and_the_times_of_its_kif():
    record = lishogi(notation=KIF, clock=LISHOGI_GAME["clock"] | {"periods": 3})
    assert (record.times, record.headers["PERIODS"]) == ((1, 2, 3, 64, 5), "3")
    assert lishogi(notation="nonsense").moves == MOVES


@pytest.mark.parametrize(
    "text",
    [
        "▲七六歩 △三四歩 ▲二二角成 △同銀 ▲四五角",
        "☗七6歩☖3四歩\n☗２二角成☖同銀☗四五角打",
        "1 七六歩(77)\n2 三四歩(33)\n3 二二角成(88)\n4 同銀(31)\n5 四五角打",
    ],
)
def test_files_in_kanji_are_read(text):
    assert game(text).moves == MOVES


@pytest.mark.parametrize(
    "line",
    [
        "▲７ろく歩 △３よん歩",
        "▲七六ふ △三四ふ",
        "▲歩76 △歩34",
        "▲P-76 △P-34",
        "▲7g7f △3c3d",
        "■七六歩 □三四歩",
        "棋譜：▲７六歩 △３四歩",
        "▲あ △い ▲う △え",
    ],
)
def test_moves_that_cannot_be_read_refuse_the_game(line):
    assert refusal(f"先手：a\n{line}\n▲２六歩 △８四歩\n").line == 2


@pytest.mark.parametrize(
    "line", ["▲加藤一二三 △金井恒太", "▲三間飛車 △四間飛車", "▲player1 △R2", "戦型：▲７六歩△３四歩"]
)
def test_names_and_openings_after_the_marks_are_no_moves(line):
    assert game(f"先手：a\n{line}\n▲２六歩 △８四歩\n").moves == ("2g2f", "8c8d")


@pytest.mark.parametrize(
    "line",
    ["先手：a/b(1500)　後手：c d", "後手: c d / 先手: a/b(1500)", "先手：a/b(1500)／後手：c d"],
)
def test_both_players_on_one_line(line):
    record = game(f"{line}\n備考：次は 先手：e\n▲７六歩\n")
    assert (record.black, record.white) == (Contestant("a/b", 1500), Contestant("c d"))


def test_csa_games_on_one_line_each_with_names_and_comments():
    line = ",".join(CSA.replace("T64", "T64,'slow, this").splitlines())
    assert read(f"{line}\n{line}\n") == ([game(CSA)] * 2, [])


@pytest.mark.parametrize("gap", ["\t", " ", "\n", ","])
def test_shogi_wars_clocks_however_they_were_pasted(gap):
    words = ["+7776FU,L180", "-3334FU,L179", "+2726FU,L176", "-8384FU,L179", "GOTE_WIN_TIMEOUT"]
    record = game(gap.join(words))
    assert (record.times, record.ending, record.winner) == ((None, None, 4, 0), "timeout", "w")


@pytest.mark.parametrize(
    "text",
    ["▲７六歩△３四歩\nまで2手で接続切れ", "PI\n+\n+7776FU\n#DISCONNECT\n#GOTE_WIN\n"],
)
def test_a_lost_connection_has_a_winner(text):
    assert (game(text).ending, game(text).winner) == ("interrupt", "w")


@pytest.mark.parametrize("file_format", KEEPING)
def test_a_win_by_the_try_rule_is_not_written_as_the_losers_declaration(file_format):
    record = Record(MOVES, winner="b", ending="declaration")
    text = write_record(record, file_format)
    assert game(text) == record
    assert not any(word in text for word in ("KACHI", "入玉勝ち"))
    assert game(write_record(replace(record, winner="w"), file_format)).winner == "w"


@pytest.mark.parametrize(
    ("key", "value", "control"),
    [
        ("TIME", "600+30+5", (600, 30, 5)),
        ("TIME_LIMIT", "01:25+10", (5100, 10, 0)),
        ("持ち時間", "15分＋30秒＋（考慮時間10分）", (900, 30, 0)),
        ("持ち時間", "各８時間", (28800, 0, 0)),
        ("持ち時間", "60分 切れたら1分将棋", (3600, 60, 0)),
        ("持ち時間", "1分30秒+10秒加算", (90, 0, 10)),
        ("持ち時間", "10分 秒読み30秒", (600, 30, 0)),
        ("秒読み", "60秒", (0, 60, 0)),
        ("EVENT", "将棋ウォーズ(3分切れ負け)", (180, 0, 0)),
        ("EVENT", "将棋ウォーズ(1手10秒)", (0, 10, 0)),
        ("EVENT", "EARTH+r_a-900-60+a+b+2025", (900, 60, 0)),
        ("EVENT", "wdoor+floodgate-600-10F+a+b", (600, 0, 10)),
        ("EVENT", "研究会(2025)", None),
        ("持ち時間", "なし", None),
    ],
)
def test_a_time_control_is_known_however_it_is_written(key, value, control):
    assert time_control({key: value}) == control
    assert not control or time_control({"持ち時間": TimeControl(*control).label}) == control


@pytest.mark.parametrize(
    ("headers", "file_format", "written"),
    [
        ({"持ち時間": "15分+60秒"}, "csa", "$TIME_LIMIT:00:15+60\n"),
        ({"持ち時間": "5分+10秒加算"}, "csa", "$TIME:300+0+10\n"),
        ({"TIME": "600+30+0"}, "kif", "持ち時間：10分+30秒\n"),
        ({"TIME_LIMIT": "00:25+00"}, "jkf", '"持ち時間":"25分切れ負け"'),
    ],
)
def test_a_time_control_is_written_under_the_formats_own_header(headers, file_format, written):
    text = write_record(Record(MOVES, headers=headers), file_format)
    assert written in text
    assert time_control(game(text).headers) == time_control(headers)


def test_sites_and_ranks_compare():
    assert site({"EVENT": "将棋ウォーズ(3分)"}) == "Shogi Wars"
    assert site({"SITE": "81Dojo (ver.2016/03/20)"}) == "81Dojo"
    assert site(lishogi().headers) == "lishogi"
    assert site({"SITE": "将棋会館"}) == "将棋会館"
    ranks = ["３級", "1k", "初段", "2 dan", "女流二段", "名人", None]
    assert list(map(grade, ranks)) == [-2, 0, 1, 2, None, None, None]
    assert all(grade(rank_name(step)) == step for step in range(-29, 11))
