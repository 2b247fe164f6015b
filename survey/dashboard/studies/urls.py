from django.urls import path

from survey.dashboard.studies import home, overview

urlpatterns = [
    path("", home.home, name="home"),
    path("studies/<slug:slug>/", overview.overview, name="study"),
]
