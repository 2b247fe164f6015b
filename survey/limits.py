"""Limits on how often one address may try something, kept without storing the address."""

import ipaddress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from survey.models import Attempt


@dataclass(frozen=True)
class Limit:
    name: str
    attempts: int
    period: timedelta

    def allow(self, request: HttpRequest, subject: str = "") -> bool:
        """Count one attempt at `subject` from the request's address, unless none is left."""
        key = self._key(request, subject)
        with transaction.atomic():
            forget_expired()
            if Attempt.objects.filter(key=key).count() >= self.attempts:
                return False
            Attempt.objects.create(key=key, expires_at=timezone.now() + self.period)
        return True

    def refund(self, request: HttpRequest, subject: str = "") -> None:
        """Take back the attempt that `allow` last counted."""
        latest = Attempt.objects.filter(key=self._key(request, subject)).order_by("-pk")[:1]
        Attempt.objects.filter(pk__in=latest).delete()

    def _key(self, request: HttpRequest, subject: str) -> str:
        return salted_hmac(
            f"survey.limits.{self.name}", f"{_network(request)} {subject}", algorithm="sha256"
        ).hexdigest()


# A class of 100 behind one address fits, even if everyone signs up twice.
SIGN_UPS = Limit("sign-up", 200, timedelta(hours=1))


def forget_expired() -> None:
    Attempt.objects.filter(expires_at__lte=timezone.now()).delete()


def _network(request: HttpRequest) -> str:
    text = request.META.get("REMOTE_ADDR", "")
    if settings.PUBLIC_URL:
        # Our proxy writes the last entry. The client may have written the others.
        text = request.headers.get("X-Forwarded-For", text).rpartition(",")[2].strip()
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return str(address)
