"""What a researcher can choose about training."""

from dataclasses import dataclass

from engine.errors import EngineError

# Fewer moves than this teach less than the conventional piece values already know.
FEWEST_MOVES = 1000


class TrainingError(EngineError):
    """The games or the settings do not allow training."""


@dataclass(frozen=True)
class TrainingSettings:
    # The mover's rating, ends included; None takes every move.
    rating: tuple[int, int] | None = None
    # Whether a band also takes players who have no rating, such as professionals.
    unrated: bool = False
    # The most moves from one player, and in all.
    cap: int = 3000
    most_moves: int | None = None
    epochs: int = 4
    # Plies searched, before quiescence, to value a move.
    depth: int = 1
    rate: float = 3.0
    # The L1 penalty on positional parameters, against the gradient of one pass.
    penalty: float = 2.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.rating and self.rating[0] > self.rating[1]:
            raise TrainingError("the rating band must be given as LOW-HIGH, the lower end first")
        for name in ("cap", "most_moves", "epochs", "depth", "rate"):
            if (value := getattr(self, name)) is not None and not 0 < value < float("inf"):
                raise TrainingError(f"{name.replace('_', ' ')} must be above 0, not {value}")
        for name in ("penalty", "seed"):
            if not 0 <= (value := getattr(self, name)) < float("inf"):
                raise TrainingError(f"{name} must be 0 or more, not {value}")
