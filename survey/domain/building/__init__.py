"""Whole studies in one step."""
