"""Getting games into a study, and choosing those to be rated."""

from survey.domain.games.storing import store_games, to_record

__all__ = ["store_games", "to_record"]
