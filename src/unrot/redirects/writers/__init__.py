"""Writes redirects into a site's own files, and changes no other byte. `forms.py` lists the ways."""
