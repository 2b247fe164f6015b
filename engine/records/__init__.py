"""Game records: one type, and a reader and a writer for each format."""
