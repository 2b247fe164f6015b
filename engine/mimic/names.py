"""The shipped models, named without starting Numba. A name always means the same file."""

SHIPPED_MODELS = ("mimic-1", "mimic-2")
DEFAULT_MODEL = "mimic-2"
