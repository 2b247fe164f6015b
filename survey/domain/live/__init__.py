"""Games that participants play against a hidden opponent."""
