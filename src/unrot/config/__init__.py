"""Settings: their one definition, and the places they are read from."""
