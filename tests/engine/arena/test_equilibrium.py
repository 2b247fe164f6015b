import pytest

from engine.arena.equilibrium import equilibrium


def test_a_cycle_is_mixed_and_listed():
    scores = [[0.5, 0.3, 0.6], [0.7, 0.5, 0.4], [0.4, 0.6, 0.5]]
    found = equilibrium("abc", scores)
    assert found["mix"] == pytest.approx({"a": 0.25, "b": 0.25, "c": 0.5})
    assert found["cycles"] == [{"players": ["a", "c", "b"], "scores": [0.6, 0.6, 0.7]}]
    assert found["score_against_mix"] == dict.fromkeys("abc", 0.5)


def test_players_who_did_not_meet_get_the_score_that_the_others_imply():
    found = equilibrium("abc", [[0.5, 0.25, None], [0.75, 0.5, 0.25], [None, 0.75, 0.5]])
    assert (found["mix"], found["cycles"], found["predicted_pairs"]) == ({"c": 1}, [], 1)
    assert found["score_against_mix"] == {"a": 0.1, "b": 0.25, "c": 0.5}
