"""People and their roles, a site's settings and its runs in progress, former names, and pages that are gone.

The owner's password and sessions move to the owner's row. Each fault's verdict is copied out of its evidence, so that
links can be counted without unpacking it.
"""

import json
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

from unrot.urls import web

revision, down_revision = "0005", "0004"

_HOST_IS_GONE = ("no-such-host", "refused", "parked", "bad-certificate", "dns-failure")
_NO_ANSWER = ("timeout", "connection-failed")
_NO_ANSWER_BEHIND_A_PROXY = (502, 503, 504, 521, 522, 523, 524)
_BATCH = 1000


def upgrade() -> None:
    _add_tables()
    _add_columns()
    _move_the_owner()
    _copy_verdicts()
    # The server's traffic key may go on to where it went before.
    op.execute("UPDATE unrot_boards SET trusted_traffic = traffic")
    op.execute(
        "UPDATE unrot_boards SET failed = TRUE WHERE trouble IS NOT NULL"
        " AND (trouble LIKE 'its worker died%' OR project NOT IN (SELECT project FROM unrot_runs))"
    )
    # A worker of an earlier version cannot write here any more. Its run is still due, and starts again.
    op.execute("UPDATE unrot_boards SET lease = NULL, attempts = 0")


def _add_tables() -> None:
    op.create_table(
        "unrot_people",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("password", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "unrot_grants",
        sa.Column("person", sa.Integer, sa.ForeignKey("unrot_people.id"), primary_key=True),
        sa.Column("project", sa.Integer, sa.ForeignKey("unrot_projects.id"), primary_key=True),
    )
    op.create_table(
        "unrot_former_names",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("project", sa.Integer, sa.ForeignKey("unrot_projects.id"), nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.create_table(
        "unrot_server", sa.Column("listens_at", sa.Text, primary_key=True), sa.Column("reached_at", sa.Text)
    )


def _add_columns() -> None:
    text, blob = sa.Text(), sa.LargeBinary()
    columns: dict[str, dict[str, sa.types.TypeEngine[Any]]] = {
        "unrot_projects": {"gone": blob},
        "unrot_faults": {"outcome": text, "reason": text},
        "unrot_dismissals": {"author": text},
        "unrot_keys": {"person": sa.Integer(), "name": text, "used": sa.BigInteger()},
        "unrot_boards": {
            "options": blob,
            "trusted_traffic": text,
            "mail_to": blob,
            "webhook": text,
            "job": text,
            "claim": text,
            "started": sa.BigInteger(),
            "progress": blob,
        },
    }
    for table, kinds in columns.items():
        for name, kind in kinds.items():
            op.add_column(table, sa.Column(name, kind))
    for table, name in (("unrot_faults", "host_answers"), ("unrot_boards", "paused"), ("unrot_boards", "failed")):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))


def _move_the_owner() -> None:
    op.execute(
        "INSERT INTO unrot_people (name, role, password)"
        " VALUES ('owner', 'owner', (SELECT max(hash) FROM unrot_keys WHERE kind = 'password'))"
    )
    op.execute("DELETE FROM unrot_keys WHERE kind = 'password'")
    op.execute("UPDATE unrot_keys SET person = (SELECT id FROM unrot_people) WHERE kind <> 'token'")


def _copy_verdicts() -> None:
    read = sa.text("SELECT * FROM unrot_faults WHERE id > :after AND closed_run IS NULL ORDER BY id LIMIT :most")
    write = sa.text("UPDATE unrot_faults SET outcome = :outcome, reason = :reason, dead_host = :host WHERE id = :id")
    connection, after = op.get_bind(), 0
    while rows := connection.execute(read, {"after": after, "most": _BATCH}).all():
        changes = []
        for row in rows:
            (outcome, reason, _detail, status, final_url), _places = json.loads(zlib.decompress(row.evidence))
            has_no_answer = reason in _NO_ANSWER or (reason == "server-error" and status in _NO_ANSWER_BEHIND_A_PROXY)
            is_of_the_host = reason in _HOST_IS_GONE or (has_no_answer and not row.internal)
            url = web.parse(row.url) if is_of_the_host and not final_url and not row.muted else None
            changes.append({"id": row.id, "outcome": outcome, "reason": reason, "host": url.host if url else None})
        connection.execute(write, changes)
        after = rows[-1].id
