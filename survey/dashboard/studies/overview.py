"""A study's first page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from survey.dashboard.access import owner_view
from survey.models import Study


@owner_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "dashboard/study.html", {"study": study})
