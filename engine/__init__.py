"""Shogi: rules, records, players, learning and matches. Never imports Django."""
