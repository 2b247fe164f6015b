"""A study as plain rows, for cloning it and for moving it between installations."""
