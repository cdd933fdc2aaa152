"""Verdicts and occurrences, gathered into findings."""
