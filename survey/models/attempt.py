"""What the limits on logins and sign-ups remember."""

from django.db import models


class Attempt(models.Model):
    # A keyed hash of what was tried and from where; never an address.
    key = models.CharField(max_length=64, db_index=True)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"attempt until {self.expires_at}"
