"""Text in, suggested categories and cited moves out. Nothing here imports Django."""
