"""Where a local link leads, by the rules of whatever publishes the file."""
