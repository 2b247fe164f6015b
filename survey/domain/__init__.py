"""Every operation that changes a study, as plain functions."""
