"""Results that the data cannot give."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class NotComputable(Exception):
    """The data are too few or too uniform. The message says what is lacking, in plain words."""


def attempt(compute: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | NotComputable:
    """The result or the reason for its absence, so that one gap does not cost a whole table."""
    try:
        return compute(*args, **kwargs)
    except NotComputable as reason:
        return reason
