from django.urls import path

from survey.participant.live import api, pages

urlpatterns = [
    path("api/v1/live/<int:position>", api.Table.as_view()),
    path("api/v1/live/<int:position>/ready", api.Ready.as_view()),
    path("api/v1/live/<int:position>/moves/<int:ply>", api.Move.as_view()),
    path("api/v1/sparring/<str:key>", api.SparringTable.as_view()),
    path("api/v1/sparring/<str:key>/moves/<int:ply>", api.SparringMove.as_view()),
    path("play/<str:token>/", pages.choose_opponent, name="sparring"),
    path("play/game/<str:token>/", pages.sparring_game, name="sparring_game"),
]
