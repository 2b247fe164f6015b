"""The root of every error that bad input can cause."""


class EngineError(Exception):
    """A fault that the user can mend. Its message names the cause, and is shown as it is."""
