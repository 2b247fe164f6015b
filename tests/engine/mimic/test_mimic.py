import random
from collections import Counter

import numpy as np
import pytest

from engine.core.board import Board
from engine.core.moves import to_usi
from engine.files.container import WeightsError
from engine.learning import checkpoint
from engine.mimic import check
from engine.mimic.glance import Glancer, shortlist
from engine.mimic.model import load_model
from engine.mimic.names import SHIPPED_MODELS
from engine.mimic.training import train_mimic
from engine.players.mimic import Mimic
from engine.weights import FOLDER

MIDDLEGAME = "ln1g4l/1ks1g1s2/ppp3n1p/4+B1p2/Pn3p3/2P1P4/1P1PGPP1P/LB1R5/KNSG4+r w SPl3p 58"


def glance_at(board, rating=1300, model=None):
    model = model or load_model()
    return Glancer(model.table, model.weights.evaluation, rating).glance(board, random.Random(1))


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_a_shipped_model_is_under_15_mb(name):
    assert (FOLDER / f"{name}.npz").stat().st_size < 15_000_000


def test_a_model_that_is_not_there_is_named(tmp_path):
    with pytest.raises(WeightsError, match=r"mine\.npz: no such file, and not one of mimic-"):
        load_model(tmp_path / "mine.npz")


@pytest.mark.parametrize(
    "sfen",
    [
        MIDDLEGAME,
        "R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1",
        "1nsgkgsn1/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1",
    ],
)
def test_a_glance_is_a_distribution_over_the_legal_moves(sfen):
    glance, legal = glance_at(Board(sfen)), Board(sfen).legal_moves()
    assert glance["legal_moves"] == len(legal)
    assert set(map(to_usi, glance["moves"].tolist())) <= set(legal)
    assert np.exp(glance["log_chances"] + glance["log_counts"]).sum() == pytest.approx(1)


def test_the_rating_changes_the_odds():
    weak, strong = (glance_at(Board(MIDDLEGAME), rating)["log_chances"] for rating in (700, 2100))
    assert np.abs(weak - strong).max() > 0.2


def test_sharpening_keeps_a_higher_rating_closer_to_its_likeliest_move(monkeypatch):
    # Caution also grows with the rating, and pulls draws towards safe moves instead.
    monkeypatch.setattr("engine.players.mimic._GROWING_CAUTION", 1)

    def share_likeliest(rating):
        board = Board(moves=["7g7f", "3c3d", "2g2f", "4c4d"])
        likeliest = Mimic(rating, 0).choose(board).move
        return np.mean(
            [Mimic(rating, 1, seed).choose(board).move == likeliest for seed in range(200)]
        )

    assert share_likeliest(2100) > share_likeliest(700) + 0.1


def test_caution_grows_above_1300_only(monkeypatch):
    def mean_scores():
        return {
            rating: np.mean(
                [Mimic(rating, 1, seed).choose(Board(MIDDLEGAME)).score for seed in range(100)]
            )
            for rating in (700, 1300, 2100)
        }

    growing = mean_scores()
    monkeypatch.setattr("engine.players.mimic._GROWING_CAUTION", 1)
    flat = mean_scores()
    assert growing[2100] > flat[2100]
    assert (growing[700], growing[1300]) == (flat[700], flat[1300])


def test_a_seed_fixes_the_move_and_temperature_0_ignores_it():
    def first_moves(temperature):
        return [Mimic(1300, temperature, seed).choose(Board()).move for seed in range(12)]

    assert first_moves(1) == first_moves(1)
    assert len(set(first_moves(1))) > 1
    assert set(first_moves(0)) == {"7g7f"}


def test_it_takes_back_a_bishop_and_sees_a_head_gold():
    exchanged = Board(moves=["7g7f", "3c3d", "8h2b+"])
    assert Mimic(1300, 0).choose(exchanged).move == "3a2b"
    won = Board("ln2k2nl/9/pp2+P2pp/9/9/9/PP5PP/2GS1S3/LN2KG1NL b 2RGPb2s 1")
    result = Mimic(1300, 0).choose(won)
    assert (result.move, result.mate_in) == ("G*5b", 1)
    won.push(result.move)
    assert Mimic(1300).choose(won).move is None


def test_the_shortlist_stands_in_for_all_moves_without_bias():
    probabilities = 0.8 ** np.arange(30)
    probabilities /= probabilities.sum()
    dice, total = random.Random(1), Counter()
    for _ in range(3000):
        places, log_counts = shortlist(np.log(probabilities), dice)
        for place, weight in zip(places, probabilities[places] * np.exp(log_counts), strict=True):
            total[place] += weight / 3000
    assert [total[place] for place in range(30)] == pytest.approx(probabilities, abs=0.002)


def test_fitting_the_check_recovers_planted_weights():
    generator, planted = np.random.default_rng(1), np.zeros(check.SHAPE)
    planted[2, 0], planted[4, 1] = -1.0, 0.5
    choices = []
    for _ in range(3000):
        nothing, facts = np.zeros(5), generator.normal(size=(5, *check.SHAPE))
        candidates = check.Candidates(list("abcde"), nothing, nothing, nothing, facts)
        noisy = candidates.logits(planted) + generator.gumbel(size=5)
        choices.append((candidates, noisy.argmax()))
    assert check.fit_check(choices) == pytest.approx(planted, abs=0.1)


def test_training_learns_a_habit_and_survives_an_interruption(
    habitual_games, tmp_path, monkeypatch
):
    def interrupt(done, total):
        raise KeyboardInterrupt

    whole = train_mimic(habitual_games, tmp_path / "whole.npz", workers=1)
    moves = glance_at(Board(), model=whole)["moves"].tolist()
    assert {to_usi(move)[:2] for move in moves[:3]} <= {"3i", "7i"}

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
        train_mimic(habitual_games, tmp_path / "resumed.npz", on_progress=interrupt)
    assert (tmp_path / "resumed.npz.checkpoint").exists()
    assert train_mimic(habitual_games, tmp_path / "resumed.npz", workers=2).sha256 == whole.sha256
