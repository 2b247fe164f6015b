"""The pages and the API for participants."""
