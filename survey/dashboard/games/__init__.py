"""Pages for a study's games, the jobs that make them, and the checks on them."""
