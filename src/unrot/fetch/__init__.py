"""Requests in, observations out. Nothing here judges."""
