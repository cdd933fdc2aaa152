"""`unrot fix`: the only part of unrot that changes a user's file."""
