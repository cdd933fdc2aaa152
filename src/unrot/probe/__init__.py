"""All judgement of remote links. Nothing here does I/O or reads a clock."""
