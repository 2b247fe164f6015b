"""The one way in which a live game reaches a player."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import Serializer

from survey.domain.live import clocks, pulse
from survey.models import Game, LiveGame
from survey.participant.api.fields import Boolean, Text
from survey.participant.payload import NotationSerializer


class ReadySerializer(Serializer):
    ready = Boolean()


class MoveSerializer(Serializer):
    move = Text(max_length=10, help_text="A USI move, `resign`, or `win` to declare.")


class ClocksSerializer(Serializer):
    b = serializers.FloatField()
    w = serializers.FloatField()


class TableSerializer(Serializer):
    """All that may leave. None of it depends on who the opponent is, or on how many wait."""

    state = serializers.ChoiceField(["waiting", "playing", "over"])
    ready = serializers.BooleanField(required=False, help_text="Only while waiting.")
    side = serializers.ChoiceField(["b", "w"], required=False)
    moves = serializers.ListField(child=serializers.CharField(), required=False)
    notation = NotationSerializer(required=False)
    legal = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Empty on the opponent's turn."
    )
    in_check = serializers.BooleanField(required=False)
    clocks = ClocksSerializer(
        required=False, help_text="The seconds left for each side's next move, byoyomi included."
    )
    byoyomi = serializers.IntegerField(required=False)
    paused = serializers.BooleanField(required=False, help_text="Every game's clocks stand still.")
    winner = serializers.ChoiceField(["b", "w"], required=False, allow_null=True)
    ending = serializers.ChoiceField(Game.Ending.values, required=False)


def waiting_room(ready: bool) -> dict[str, Any]:
    return {"state": "waiting", "ready": ready}


def table(game: LiveGame, side: str) -> dict[str, Any]:
    """In the shape of `TableSerializer`, which would take longer than the rest of a poll."""
    now = pulse.now()
    reply = {
        "state": "over" if game.ending else "playing",
        "side": side,
        "moves": game.moves,
        "notation": game.notation,
        "legal": game.legal.split() if side == game.turn else [],
        "in_check": game.in_check,
        "clocks": clocks.readings(game, now.seconds),
        "byoyomi": game.byoyomi_seconds,
        "paused": not (now.running or game.ending),
    }
    return reply | {"winner": game.winner or None, "ending": game.ending} if game.ending else reply
