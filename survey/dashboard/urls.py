from django.urls import URLPattern, URLResolver, include, path

app_name = "dashboard"

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("survey.dashboard.studies.urls")),
    path("", include("survey.dashboard.building.urls")),
    path("", include("survey.dashboard.games.urls")),
    path("", include("survey.dashboard.live.urls")),
    path("", include("survey.dashboard.results.urls")),
    path("", include("survey.dashboard.coding.urls")),
]
