"""Projects, runs, faults, dismissals and deliveries."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0001", None


def _required(name: str, *kind: Any, **more: Any) -> sa.Column[Any]:
    return sa.Column(name, *kind, nullable=False, **more)


def _create(name: str, *parts: sa.schema.SchemaItem) -> None:
    op.create_table(name, sa.Column("id", sa.Integer, primary_key=True), *parts)


def _project(*, nullable: bool = False) -> sa.Column[int]:
    return sa.Column("project", sa.Integer, sa.ForeignKey("unrot_projects.id"), nullable=nullable)


def upgrade() -> None:
    _create(
        "unrot_projects",
        _required("key", sa.Text, unique=True),
        _required("name", sa.Text),
        _required("pages", sa.LargeBinary),
        _required("traffic", sa.LargeBinary),
    )
    _create(
        "unrot_runs",
        _project(),
        _required("number", sa.Integer),
        _required("key", sa.Text),
        _required("time", sa.DateTime),
        _required("counts", sa.Boolean),
        *(_required(name, sa.Integer) for name in ("confirm_runs", "pages", "links", "reported", "pending")),
        _required("problems", sa.LargeBinary),
        sa.UniqueConstraint("project", "number"),
    )
    _create(
        "unrot_faults",
        _project(),
        _required("url", sa.Text),
        _required("internal", sa.Boolean),
        _required("first_run", sa.Integer),
        _required("failures", sa.Integer),
        _required("muted", sa.Boolean),
        sa.Column("reported_run", sa.Integer),
        sa.Column("closed_run", sa.Integer),
        _required("evidence", sa.LargeBinary),
    )
    op.create_index("unrot_faults_by_project", "unrot_faults", ["project", "closed_run"])
    _create(
        "unrot_dismissals",
        _project(nullable=True),
        _required("url", sa.Text),
        _required("why", sa.Text),
        sa.Column("until", sa.Date),
    )
    _create(
        "unrot_deliveries",
        _project(),
        _required("channel", sa.Text),
        _required("told", sa.LargeBinary),
        sa.UniqueConstraint("project", "channel"),
    )
