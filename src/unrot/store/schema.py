"""The tables as they are today. `migrations/` leads every earlier version here."""

import json
import zlib
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

VERSION = "0005"
VERSION_TABLE = "unrot_version"
metadata = MetaData()


class Packed(TypeDecorator[Any]):
    """JSON, compressed. It takes any text, where PostgreSQL refuses a NUL, and lists of pages shrink tenfold."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes:
        return zlib.compress(json.dumps(value, separators=(",", ":")).encode())

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return value and json.loads(zlib.decompress(value))


def _project() -> Column[int]:
    return Column("project", Integer, ForeignKey("unrot_projects.id"), nullable=False)


# A site or a folder. Its pages and its traffic are today's only, and are replaced.
projects = Table(
    "unrot_projects",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("pages", Packed, nullable=False),
    Column("traffic", Packed, nullable=False),
    Column("gone", Packed),  # its own pages that no longer answer
)
runs = Table(
    "unrot_runs",
    metadata,
    Column("id", Integer, primary_key=True),
    _project(),
    Column("number", Integer, nullable=False),
    Column("key", Text, nullable=False),
    Column("time", DateTime, nullable=False),  # UTC
    Column("counts", Boolean, nullable=False),
    Column("confirm_runs", Integer, nullable=False),
    Column("pages", Integer, nullable=False),
    Column("links", Integer, nullable=False),
    Column("reported", Integer, nullable=False),
    Column("pending", Integer, nullable=False),
    Column("problems", Packed, nullable=False),
    UniqueConstraint("project", "number"),
)
# One row for each fault, however many runs it lasts. A link that works has none.
faults = Table(
    "unrot_faults",
    metadata,
    Column("id", Integer, primary_key=True),
    _project(),
    Column("url", Text, nullable=False),
    Column("internal", Boolean, nullable=False),
    Column("first_run", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("muted", Boolean, nullable=False),
    Column("reported_run", Integer),
    Column("closed_run", Integer),
    Column("evidence", Packed, nullable=False),  # the finding, as `codec` stores it
    Column("dead_host", Text),  # while the link is reported for a fault of its whole host
    Index("unrot_faults_by_project", "project", "closed_run"),
)
dismissals = Table(
    "unrot_dismissals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("project", Integer, ForeignKey("unrot_projects.id")),  # NULL: every project
    Column("url", Text, nullable=False),
    Column("why", Text, nullable=False),
    Column("until", Date),
)
# What each recipient was last told. `channel` is a hash, since a webhook's address is a secret.
deliveries = Table(
    "unrot_deliveries",
    metadata,
    Column("id", Integer, primary_key=True),
    _project(),
    Column("channel", Text, nullable=False),
    Column("told", Packed, nullable=False),
    UniqueConstraint("project", "channel"),
)
# What the dashboard keeps of a project besides its record: its options, its schedule and its last push.
# Times are seconds since 1970.
project_states = Table(
    "unrot_boards",
    metadata,
    Column("project", Integer, ForeignKey("unrot_projects.id"), primary_key=True),
    Column("badge", Boolean, nullable=False, default=False),
    Column("source_url", Text),  # a file's path after it leads to the forge
    Column("findings", Packed),  # of the last run that was pushed
    Column("patch", LargeBinary),
    Column("pull_request", Text),
    Column("site", Text),  # with `traffic` and `hours`, what the server monitors by itself
    Column("traffic", Text),
    Column("hours", Integer),
    Column("due", BigInteger),
    Column("lease", BigInteger),  # until when a worker has the due run
    Column("attempts", Integer),
    Column("trouble", Text),
)
# Runs of pull requests and side branches.
side_runs = Table(
    "unrot_side_runs",
    metadata,
    Column("id", Integer, primary_key=True),
    _project(),
    Column("key", Text, nullable=False),
    Column("time", DateTime, nullable=False),
    Column("branch", Text, nullable=False),
    Column("broken", Integer, nullable=False),
    Column("source_url", Text),
    Column("findings", Packed, nullable=False),
    UniqueConstraint("project", "key"),
)
# The hashes of tokens, sessions, the setup code and the owner's password.
keys = Table(
    "unrot_keys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("hash", Text, nullable=False, unique=True),
    Column("project", Integer, ForeignKey("unrot_projects.id")),
    Column("created", BigInteger, nullable=False),
    sqlite_autoincrement=True,
)
