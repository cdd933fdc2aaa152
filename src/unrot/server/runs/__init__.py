"""The work that the server does in processes of its own: scheduled runs, and short tasks that a person waits for."""
