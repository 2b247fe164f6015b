"""What a participant does, from consent to the last answer."""
