"""URLs as values: parsing, addresses, and the rules that settle a link with no request."""
