"""What every page relies on: logins, error pages, logs and the server itself."""
