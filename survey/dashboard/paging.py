"""Pages of long lists, for `dashboard/_pagination.html`."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


def paginate(request: HttpRequest, items: QuerySet | Sequence[Any], per_page: int = 50) -> Page:
    """The page named by `?page=`, or the nearest one that exists."""
    return Paginator(items, per_page).get_page(request.GET.get("page"))
