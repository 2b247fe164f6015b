"""The site on which people judge games, and researchers read their answers."""
