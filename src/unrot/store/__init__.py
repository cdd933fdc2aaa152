"""The history of runs, in SQLite, PostgreSQL or a file in S3."""
