from django.urls import include, path

from survey.dashboard.building import pages

of_a_study = [
    path("", pages.built, name="built"),
    path("progress/", pages.progress, name="build_progress"),
    path("mend/", pages.mend, name="build_mend"),
    path("open/", pages.open_and_invite, name="build_open"),
]

urlpatterns = [
    path("build/", pages.build, name="build"),
    path("studies/<slug:slug>/build/", include(of_a_study)),
]
