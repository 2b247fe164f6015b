"""What is legal and how a game ends, in plain Python."""
