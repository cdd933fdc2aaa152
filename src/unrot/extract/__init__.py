"""Parsers: a document's bytes in, its links and anchors out."""
