"""Runs inside the caller's transaction, so a migration happens whole or not at all."""

from alembic import context

from unrot.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
