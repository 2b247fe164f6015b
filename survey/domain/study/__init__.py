"""A study's design, its wording, its freezing and its log."""
