"""The pages from which a researcher prepares and runs a live study."""
