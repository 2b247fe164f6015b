"""The engine's files from each release open whole, and play as they did."""

import json
import subprocess
import sys

from engine.arena.ladder_plot import plot_ladder
from engine.core.board import Board
from engine.mimic.model import load_model
from engine.players.mimic import Mimic
from engine.records import read_bytes, read_records


def test_weights_book_and_resignation_rule_play_the_same_game(release, facts):
    command = [sys.executable, "-m", "engine", *facts["selfplay"], "--workers", "1"]
    (played,) = read_bytes(subprocess.check_output(command, cwd=release), "game.csa")
    (stored,) = read_records([release / "game.jsonl"])

    assert (played.moves, played.ending) == (stored.moves, stored.ending)
    hashes = {name: value for name, value in stored.headers.items() if name.endswith("SHA256")}
    assert len(hashes) >= 3
    assert hashes.items() <= played.headers.items()


def test_a_mimic_model_plays_the_same_moves(release, facts):
    mimic = Mimic(1300, temperature=0, model=load_model(release / "mimic.npz"))
    board = Board()
    for move in facts["mimic_moves"]:
        assert mimic.choose(board).move == move
        board.push(move)


def test_a_ladder_can_be_drawn(release, tmp_path):
    plot_ladder(json.loads((release / "ladder.json").read_text("utf-8")), tmp_path / "ladder.svg")
    assert "standard" in (tmp_path / "ladder.svg").read_text("utf-8")
