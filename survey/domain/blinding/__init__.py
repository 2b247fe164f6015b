"""Whether anything but the style of play tells a study's conditions apart."""

from survey.domain.blinding.check import blinding_warnings, check_blinding

__all__ = ["blinding_warnings", "check_blinding"]
