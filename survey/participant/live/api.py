"""The routes of a live game. Each does the same work whoever the opponent is."""

import time

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from survey.domain.live import playing, rounds, sparring
from survey.domain.trials.errors import OutOfTurnError
from survey.models import LiveGame, Place
from survey.participant.api.base import ParticipantView
from survey.participant.api.views import replies
from survey.participant.live import shapes

# Ending a game stores two trials against a person and one against an engine. The reply waits this
# long either way, so that its time does not say which.
LAST_REPLY_SECONDS = 0.25


class Table(ParticipantView):
    @extend_schema(responses=replies(shapes.TableSerializer, 404, 409))
    def get(self, request: Request, position: int) -> Response:
        """The game at this position. Someone who is waiting must ask at least once a minute."""
        return _reply(rounds.place_at(self.participant, position))


class Ready(ParticipantView):
    @extend_schema(
        request=shapes.ReadySerializer, responses=replies(shapes.TableSerializer, 400, 404, 409)
    )
    def put(self, request: Request, position: int) -> Response:
        """Join the next round, or with `false` leave the waiting room."""
        ready = self.body(shapes.ReadySerializer)["ready"]
        return _reply(rounds.set_ready(self.participant, position, ready))


class Move(ParticipantView):
    @extend_schema(
        request=shapes.MoveSerializer, responses=replies(shapes.TableSerializer, 400, 404, 409)
    )
    def put(self, request: Request, position: int, ply: int) -> Response:
        """Make the move of this ply, counted from 1. An illegal move costs nothing."""
        move = self.body(shapes.MoveSerializer)["move"]
        place = rounds.place_at(self.participant, position)
        if place is None or place.game is None:
            raise OutOfTurnError
        return _play(place.game, place.side, ply, move)


@extend_schema(exclude=True)
class SparringTable(ParticipantView):
    """The key in the address is all that a game outside a study needs."""

    authentication_classes = permission_classes = ()

    def get(self, request: Request, key: str) -> Response:
        game = sparring.find(key)
        return Response(shapes.table(game, playing.OTHER[game.engine_side]))


@extend_schema(exclude=True)
class SparringMove(ParticipantView):
    authentication_classes = permission_classes = ()

    def put(self, request: Request, key: str, ply: int) -> Response:
        game = sparring.find(key)
        move = self.body(shapes.MoveSerializer)["move"]
        return _play(game, playing.OTHER[game.engine_side], ply, move)


def _reply(place: Place | None) -> Response:
    if place and place.game:
        return Response(shapes.table(place.game, place.side))
    return Response(shapes.waiting_room(ready=place is not None))


def _play(game: LiveGame, side: str, ply: int, move: str) -> Response:
    began = time.monotonic()
    game = playing.play(game, side, ply, move)
    if game.ending:
        time.sleep(max(began + LAST_REPLY_SECONDS - time.monotonic(), 0))
    return Response(shapes.table(game, side))
