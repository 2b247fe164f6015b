"""Researchers and participants: owners, invitations and rosters."""
