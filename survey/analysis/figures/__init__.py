"""Figures for print: told apart by shape and lightness, so colour is never needed.

This is the one door to Matplotlib: a module here is loaded when it is first named.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from survey.analysis.figures import diagram, inference, means, reasons, style

__all__ = ["diagram", "inference", "means", "reasons", "style"]

FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
