"""The files that games and strategies come in."""
