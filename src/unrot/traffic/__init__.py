"""Page views, read from exports, logs and APIs."""
