"""A study's data as tidy tables, in full or fit to publish."""
