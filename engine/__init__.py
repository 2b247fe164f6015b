"""Shogi: rules, records, players, learning and matches. Never imports Django."""

__version__ = "0.2.0"
