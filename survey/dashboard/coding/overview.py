"""The owner's view of the coding: how far it is, who does it, and how well they agree."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from survey.dashboard.access import owner_view
from survey.domain.coding import coders
from survey.domain.coding.agreement import agreement_on
from survey.domain.coding.codebook import Codebook
from survey.domain.coding.outcome import coding_summary
from survey.domain.coding.tallies import tallies
from survey.models import Study
from survey.site.links import absolute_url


@require_safe
@owner_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    codebook = Codebook(study)
    tallied = list(tallies(study, codebook, coded_only=True))
    agreement = [(category, agreement_on(category.key, tallied)) for category in codebook.active()]
    context = {
        "study": study,
        "summary": coding_summary(study),
        "coders": [
            (coder, coder.coded, absolute_url(reverse("coder:home", args=[coder.token]), request))
            for coder in study.coders.annotate(coded=Count("codings")).order_by("number")
        ],
        "agreement": agreement if any(found.texts for _category, found in agreement) else [],
        "longest_name": coders.LONGEST_NAME,
    }
    return render(request, "dashboard/coding/overview.html", context)


@require_POST
@owner_view
def switch_suggestions(request: HttpRequest, study: Study) -> HttpResponse:
    coders.show_suggestions(study, "show" in request.POST, request.user)
    return redirect("dashboard:coding", study.slug)


@require_POST
@owner_view
def add_coder(request: HttpRequest, study: Study) -> HttpResponse:
    coder = coders.add_coder(study, request.POST.get("name", ""), request.user)
    messages.success(request, _("Added %(coder)s. Send them their link.") % {"coder": coder})
    return redirect("dashboard:coding", study.slug)


@require_POST
@owner_view
def revoke_coder(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    coders.revoke_coder(get_object_or_404(study.coders, number=number), request.user)
    return redirect("dashboard:coding", study.slug)


@require_POST
@owner_view
def reissue_coder(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    coders.reissue_coder(get_object_or_404(study.coders, number=number), request.user)
    return redirect("dashboard:coding", study.slug)


@require_POST
@owner_view
def set_aside(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    coder = get_object_or_404(study.coders, number=number)
    coders.set_aside(coder, "aside" in request.POST, request.user)
    return redirect("dashboard:coding", study.slug)
