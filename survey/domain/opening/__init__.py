"""From a draft to an open study."""
