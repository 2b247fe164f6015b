"""Whether anything but the style of play tells a study's conditions apart."""

from survey.domain.blinding.check import blinding_warnings, check_blinding
from survey.domain.blinding.record import blinding_record

__all__ = ["blinding_record", "blinding_warnings", "check_blinding"]
