"""Tells people what has changed: by mail, by webhook, or in an issue."""
