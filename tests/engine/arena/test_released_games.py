import hashlib

import pytest

from engine.arena.selfplay import selfplay_game
from engine.players import parse_player


@pytest.mark.parametrize(
    ("player", "number", "plies", "digest"),
    [
        ("proposed", 1, 83, "4b573a40e659"),
        ("depth-only", 2, 58, "8d110a7e3b29"),
        ("noise", 1, 50, "7e8ff857c682"),
        ("mimic:model=mimic-1", 2, 109, "0f80ab62f7fa"),
    ],
)
def test_a_seed_gives_the_game_that_the_first_release_played(player, number, plies, digest):
    game = selfplay_game(parse_player(player), 7, number)
    assert (len(game.moves), game.ending) == (plies, "resign")
    assert hashlib.sha256(" ".join(game.moves).encode()).hexdigest().startswith(digest)
