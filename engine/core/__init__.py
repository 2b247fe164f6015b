"""The rules, the evaluation and the search, compiled with Numba."""
