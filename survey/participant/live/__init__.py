"""The pages and routes by which people play."""
