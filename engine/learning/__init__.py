"""From game records to weights."""
