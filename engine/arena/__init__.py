"""Games between players, and what they measure."""
