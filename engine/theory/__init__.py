"""Solvers for two-player zero-sum games, as matrices and as trees."""
