"""Text, sheets, archives and versioned containers. Knows no shogi."""
