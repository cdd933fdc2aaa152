"""Runs a check: finds the inputs, parses them, and drives the frontier."""
