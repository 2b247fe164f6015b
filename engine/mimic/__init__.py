"""A model of how likely a person of a given rating is to make each move."""
