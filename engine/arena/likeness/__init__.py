"""How like a person a player is, as far as a program can tell."""
