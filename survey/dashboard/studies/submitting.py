"""Passing a form to the domain."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import HttpRequest

from survey.domain.errors import DomainError


def posted(request: HttpRequest, button: str | None = None) -> dict[str, Any]:
    """The arguments that bind a form to a POST; with `button`, only to a POST of that button."""
    if request.method != "POST" or (button and button not in request.POST):
        return {}
    return {"data": request.POST, "files": request.FILES}


@contextmanager
def refusal_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """Turn a refusal into the form's error, so that what was typed stays on the page."""
    try:
        yield
    except DomainError as error:
        form.add_error(None, str(error))
