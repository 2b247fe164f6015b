"""One short game in every format, and seeded random games."""

import json
import random
from functools import cache

from engine.records import START_SFEN, Contestant, Record, RecordError, read_bytes
from engine.records.endings import CSA_VERDICTS, side_to_move
from engine.records.handicaps import HANDICAPS
from engine.rules.position import Position

MOVES = ("7g7f", "3c3d", "8h2b+", "3a2b", "B*4e")
KIF = """\
開始日時：2024/05/01 10:00:00
手合割：平手
先手：甲(1500)
後手：乙 二段
手数----指手---------消費時間--
   1 ７六歩(77)   ( 0:01/00:00:01)
   2 ３四歩(33)   ( 0:02/00:00:02)
   3 ２二角成(88) ( 0:03/00:00:04)
   4 同　銀(31)   ( 1:04/00:01:06)
   5 ４五角打     ( 0:05/00:00:09)
   6 投了         ( 0:06/00:01:12)
まで5手で先手の勝ち
"""
KI2 = """\
手合割：平手
先手：甲(1500)
後手：乙 二段

▲７六歩    △３四歩    ▲２二角成  △同　銀
▲４五角
まで5手で先手の勝ち
"""
CSA = """\
V2.2
N+甲(1500)
N-乙 二段
$START_TIME:2024/05/01 10:00:00
PI
+
+7776FU
T1
-3334FU
T2
+8822UM
T3
-3122GI
T64
+0045KA
T5
%TORYO
"""
USI = f"position startpos moves {' '.join(MOVES)} resign\n"


def _jkf_move(color, origin, target, piece, **more):
    places = {"from": origin, "to": target}
    squares = {key: {"x": at // 10, "y": at % 10} for key, at in places.items() if at}
    return {"move": {"color": color, "piece": piece, **squares, **more}}


JKF_GAME = {
    "header": {"先手": "甲(1500)", "後手": "乙 二段"},
    "moves": [
        {},
        _jkf_move(0, 77, 76, "FU"),
        _jkf_move(1, 33, 34, "FU"),
        _jkf_move(0, 88, 22, "KA", promote=True),
        _jkf_move(1, 31, 22, "GI", same=True),
        _jkf_move(0, None, 45, "KA"),
        {"special": "TORYO"},
    ],
}
JKF = json.dumps(JKF_GAME, ensure_ascii=False, indent=2) + "\n"
LISHOGI_GAME = {
    "id": "aaaaaaaa",
    "rated": True,
    "variant": "standard",
    "createdAt": 1714557600000,
    "status": "resign",
    "players": {
        "sente": {"user": {"name": "Kou", "id": "kou"}, "rating": 1500},
        "gote": {"user": {"name": "Otsu", "id": "otsu"}, "rating": 1620},
    },
    "winner": "sente",
    "moves": " ".join(MOVES),
    "clock": {"initial": 600, "increment": 0, "byoyomi": 30, "periods": 1},
}
LISHOGI = json.dumps(LISHOGI_GAME) + "\n"
TEXTS = {"kif": KIF, "ki2": KI2, "csa": CSA, "usi": USI, "jkf": JKF, "lishogi": LISHOGI}

MIDDLE_GAME = "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1"
# Full of like pieces that reach the same squares.
CROWDED = "8k/9/1+p+p+p2sss/1+p1+p5/+B3+B4/5+P1+P1/1GGG1+P+P+P1/+R3+R4/K8 b SNNLLg2n2l4p 1"
NO_BLACK_KING = "3sks3/9/4+P4/6+B2/9/9/9/9/9 b S2rb4gs4n4l17p 1"


def read(text):
    """The games in a text or in bytes, and the errors."""
    errors = []
    data = text.encode() if isinstance(text, str) else text
    return list(read_bytes(data, "sample", errors.append)), errors


def game(text):
    games, errors = read(text)
    assert [str(error) for error in errors] == []
    (record,) = games
    return record


def refusal(text) -> RecordError:
    games, (error,) = read(text)
    assert games == []
    return error


def result(record):
    return record.moves, record.ending, record.winner


@cache
def random_game(seed):
    rng = random.Random(seed)
    odd_starts = [rng.choice(HANDICAPS).sfen, MIDDLE_GAME, CROWDED, NO_BLACK_KING]
    start = Position.from_sfen(rng.choice([START_SFEN, *odd_starts])).sfen()
    position, moves = Position.from_sfen(start), []
    for _ in range(rng.randrange(70)):
        if not (legal := position.legal_moves()):
            break
        captures = [move for move in legal if move[2:4] in position.board]
        moves.append(rng.choice(captures if captures and rng.random() < 0.4 else legal))
        position.play(moves[-1])
    verdict = rng.choice(list(CSA_VERDICTS.values()))
    implied = verdict.winning_side(side_to_move(Record(tuple(moves), start)))
    return Record(
        moves=tuple(moves),
        start_sfen=start,
        black=Contestant("standard:depth=6,noise=1000", rng.choice([None, 0, 1598])),
        white=Contestant("山田 花子", rng.choice([None, 2100]), rng.choice([None, "初段", "12級"])),
        ending=verdict.ending,
        winner=rng.choice([implied, implied, "b", "w", None]),
        times=tuple(float(rng.randrange(4000)) for _ in moves) if seed % 2 else (),
        headers={"EVENT": "研究会, 第1局", "SEED": str(seed), "振り駒": "歩：3枚"},
    )
