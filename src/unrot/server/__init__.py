"""The dashboard: `unrot serve`."""
