"""A study as the analysis sees it, its methods in words, and its simulated preview."""
