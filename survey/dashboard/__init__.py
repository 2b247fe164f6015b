"""The pages for researchers."""
