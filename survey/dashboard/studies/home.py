"""The list of a researcher's studies."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from survey.dashboard.access import researcher_of, researcher_view


@researcher_view
def home(request: HttpRequest) -> HttpResponse:
    studies = researcher_of(request).studies.all()
    return render(request, "dashboard/studies/home.html", {"studies": studies})
