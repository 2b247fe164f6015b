"""A reader and a writer for each format. Readers make transcripts, and check no moves."""
