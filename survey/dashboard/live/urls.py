from django.urls import include, path

from survey.dashboard.live import preparing, running

of_a_study = [
    path("", running.overview, name="live"),
    path("room/", running.room, name="live_room"),
    path("start/", running.start_round, name="live_start"),
    path("end/", running.end_game, name="live_end"),
    path("send/", running.send_games, name="live_send"),
    path("people/", preparing.add_people, name="live_people"),
    path("remove/", preparing.remove_opponent, name="live_remove"),
]

urlpatterns = [
    path("new-live/", preparing.new_study, name="new_live"),
    path("studies/<slug:slug>/live/", include(of_a_study)),
]
