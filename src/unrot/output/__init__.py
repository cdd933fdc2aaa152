"""Report formats and their destinations. Each format escapes outside text itself."""
