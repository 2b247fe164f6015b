"""A reader and a writer for each format. Readers make drafts, and check no moves."""
