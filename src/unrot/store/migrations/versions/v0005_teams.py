"""A site's pages that are gone."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0005", "0004"


def upgrade() -> None:
    op.add_column("unrot_projects", sa.Column("gone", sa.LargeBinary))
