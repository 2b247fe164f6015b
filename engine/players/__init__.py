"""What picks a move: the variants, outside engines, the book and the resignation rule.

Importing this package does not import Numba; `engine.players.player` does.
"""

from engine.players.spec import (
    VARIANTS,
    MimicSpec,
    OutsideSpec,
    PlayerError,
    PlayerSpec,
    SearchSpec,
    parse_player,
    with_setting,
)

__all__ = [
    "VARIANTS",
    "MimicSpec",
    "OutsideSpec",
    "PlayerError",
    "PlayerSpec",
    "SearchSpec",
    "parse_player",
    "with_setting",
]
