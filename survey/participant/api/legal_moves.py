"""The rules of shogi, for a viewer in which someone tries a line."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from engine.errors import EngineError
from engine.rules.explore import explore
from engine.rules.record import START_SFEN
from survey.domain.errors import DomainError
from survey.participant.api.base import BearerToken, IsParticipant, ParticipantView
from survey.participant.api.views import replies


class LineSerializer(serializers.Serializer):
    start_sfen = serializers.CharField(max_length=200, default=START_SFEN)
    moves = serializers.CharField(
        max_length=7000, default="", allow_blank=True, help_text="USI moves, with spaces between."
    )


class LegalMoveSerializer(serializers.Serializer):
    usi = serializers.CharField()
    japanese = serializers.CharField()
    western = serializers.CharField()


class LegalMovesSerializer(serializers.Serializer):
    moves = LegalMoveSerializer(many=True)


class LegalMoves(ParticipantView):
    # Researchers use the same viewer, and nothing here comes from a study.
    authentication_classes = [BearerToken, SessionAuthentication]
    permission_classes = [IsParticipant | IsAuthenticated]

    @extend_schema(parameters=[LineSerializer], responses=replies(LegalMovesSerializer, 400))
    def get(self, request: Request) -> Response:
        """What can be played after some moves from a position."""
        line = LineSerializer(data=request.query_params)
        line.is_valid(raise_exception=True)
        try:
            found = explore(line.validated_data["moves"].split(), line.validated_data["start_sfen"])
        except EngineError as error:
            raise DomainError(str(error)) from None
        return Response({"moves": [asdict(move) for move in found.legal]})
