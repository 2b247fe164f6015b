"""Refusals whose message is meant for the person who asked."""


class DomainError(Exception):
    """The request cannot be carried out, and nothing has changed."""


class ConflictError(DomainError):
    """The request is well formed, but comes out of turn or contradicts what is stored."""
