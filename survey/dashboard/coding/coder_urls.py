from django.urls import path

from survey.dashboard.coding import coder

app_name = "coder"

urlpatterns = [
    path("<slug:token>/", coder.home, name="home"),
    path("<slug:token>/<slug:handle>/", coder.text_page, name="text"),
]
