import pytest

from engine.core.board import Board
from engine.errors import EngineError
from engine.players import parse_player
from engine.players.limit import Clock, Limit, parse_clock
from engine.players.seat import RESIGN, open_seat

QUICK = parse_player("standard:depth=1")


def test_a_fresh_seat_replies_as_the_one_that_played_the_whole_game():
    board, replies = Board(), []
    with open_seat(QUICK, 1) as seat:
        while not board.outcome() and (move := seat.move(board).move) != RESIGN:
            replies.append(move)
            board.push(move)
    for ply in [*range(0, len(replies), 9), len(replies)]:
        with open_seat(QUICK, 1) as fresh:
            assert fresh.move(Board(moves=replies[:ply])).move == [*replies, RESIGN][ply]


def test_the_book_is_left_when_the_opponent_leaves_it():
    with open_seat(QUICK, 1) as seat:
        assert seat.move(Board(moves=["7g7f"])).search is None
        assert seat.move(Board(moves=["1i1h"])).search.depth == 1


def test_a_running_clock_cuts_the_search_and_a_simulated_one_does_not():
    board, clock = Board(moves=["1i1h"]), Clock(0, 0.001)
    with open_seat(parse_player("standard:depth=32"), 1) as seat:
        reply = seat.move(board, Limit(clock=clock))
        assert reply.search.depth < 32
        assert reply.seconds <= 0.001
        assert seat.move(board, Limit(depth=5, clock=clock, simulated=True)).search.depth == 5


def test_a_clock_runs_down_into_byoyomi():
    assert parse_clock("６０＋３０").after([20, 50]) == Clock(0, 30, (20, 50))
    assert parse_clock("180") == Clock(180, 0)


@pytest.mark.parametrize("text", ["", "0+0", "10:00", "-5+3", "1+2+3"])
def test_a_malformed_clock_is_refused(text):
    with pytest.raises(EngineError, match=r"MAIN\+BYOYOMI"):
        parse_clock(text)
