"""Building a study in one step."""
