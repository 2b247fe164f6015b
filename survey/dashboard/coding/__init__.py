"""The coders' page, and the owner's pages for managing and settling their work."""
