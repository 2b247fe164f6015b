"""The one way in which a game reaches a viewer."""

from typing import Any

from rest_framework import serializers

from survey.models import Game


class NotationSerializer(serializers.Serializer):
    japanese = serializers.ListField(child=serializers.CharField(), help_text="▲７六歩, △同　歩, …")
    western = serializers.ListField(child=serializers.CharField())


class ViewerSerializer(serializers.Serializer):
    """All that may leave. Names, clocks, ids, the winner and the ending tell conditions apart."""

    start_sfen = serializers.CharField()
    moves = serializers.ListField(child=serializers.CharField(), help_text="In USI notation.")
    notation = NotationSerializer()


# Built once: that takes longer than using it.
_SERIALIZER = ViewerSerializer()


def viewer_payload(game: Game, whole: bool = False) -> dict[str, Any]:
    """A game as participants see it, or with `whole` also beyond the place where it is cut."""
    shown = slice(None if whole else game.cut_at)
    notation = {style: moves[shown] for style, moves in game.notation.items()}
    fields = {"start_sfen": game.start_sfen, "moves": game.moves[shown], "notation": notation}
    return _SERIALIZER.to_representation(fields)


def diagram_payload(sfen: str) -> dict[str, Any]:
    return viewer_payload(Game(start_sfen=sfen, moves=[], notation={"japanese": [], "western": []}))
