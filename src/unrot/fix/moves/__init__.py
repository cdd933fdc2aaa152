"""Moves files, and keeps every link leading where it led."""
