"""Carrying out a form once, however often a slow reply makes someone send it."""

import json
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from time import monotonic, sleep
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from survey.models import FormReceipt

View = Callable[..., HttpResponseBase]

KEPT_FOR = timedelta(hours=1)
# How long a second sending waits for the outcome of the first.
PATIENCE_SECONDS = 20
POLL_SECONDS = 0.1


def repeatable(view: View) -> View:
    """Marks a view whose form stays on the screen, and is meant to be sent again."""
    view.repeatable = True  # type: ignore[attr-defined]
    return view


def once(view: View) -> View:
    """A form that has led on to another page leads there again, and does nothing more.

    Django masks the CSRF token anew for each page that it serves, so the same token with the
    same contents is the same form. One that was refused, or gave a download, may be sent again.
    """
    if getattr(view, "repeatable", False):
        return view

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if "csrfmiddlewaretoken" not in request.POST:
            return view(request, *args, **kwargs)
        receipt, first = _receipt(_key(request))
        if not first:
            messages.info(request, _("That form had been sent already, so it counted only once."))
            return HttpResponseRedirect(receipt.location or "/dashboard/")
        try:
            response = view(request, *args, **kwargs)
            receipt.location = response.get("Location") or ""
            return response
        finally:
            if receipt.location:
                receipt.save()
            else:
                receipt.delete()

    return guarded


def _receipt(key: str) -> tuple[FormReceipt, bool]:
    FormReceipt.objects.filter(at__lt=timezone.now() - KEPT_FOR).delete()
    deadline = monotonic() + PATIENCE_SECONDS
    while True:
        receipt, first = FormReceipt.objects.get_or_create(key=key)
        if first or receipt.location or monotonic() > deadline:
            return receipt, first
        sleep(POLL_SECONDS)


def _key(request: HttpRequest) -> str:
    files = [(file.name, file.size) for _name, sent in request.FILES.lists() for file in sent]
    form = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac("form receipt", form, algorithm="sha256").hexdigest()
