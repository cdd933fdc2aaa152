"""Makes, renames and removes projects.

A project still answers to the names that it had, so that pushes, badges and `monitor` go on working after a rename.
It loses a former name when another project is given it.
"""

import re
from itertools import count

from sqlalchemy import Connection, delete, insert, select, update

from unrot.errors import InputError
from unrot.store import records, schema
from unrot.store.records import Project
from unrot.urls import web


class NameTaken(InputError):
    def __init__(self, holder: Project) -> None:
        super().__init__(f"there is a project called {holder.key} already")
        self.holder = holder


def every_project(connection: Connection) -> list[Project]:
    table = schema.projects
    found = (Project(*row) for row in connection.execute(select(table.c.id, table.c.key, table.c.name)))
    return sorted(found, key=lambda project: project.name.casefold())


def create(connection: Connection, name: str) -> Project:
    _take_name(connection, name, None)
    return Project(records.ensure_project(connection, name, name), name, name)


def name_for_site(connection: Connection, site: str) -> str:
    """Its host, with a number if that is taken."""
    host = re.sub(r"[^a-z0-9.-]+", "-", web.parsed(site).hostname.removeprefix("www."))[:90].strip(".-") or "site"
    names = (host if number == 1 else f"{host}-{number}" for number in count(1))
    return next(name for name in names if records.project_id(connection, name) is None)


def rename(connection: Connection, project: Project, name: str) -> Project:
    if name != project.key:
        _take_name(connection, name, project.id)
        connection.execute(insert(schema.former_names).values(project=project.id, key=project.key, name=project.name))
    connection.execute(update(schema.projects).where(schema.projects.c.id == project.id).values(key=name, name=name))
    return Project(project.id, name, name)


def _take_name(connection: Connection, name: str, taker: int | None) -> None:
    for holder in every_project(connection):
        if holder.id != taker and (holder.key == name or (holder.key == holder.name and _is_same(holder.key, name))):
            raise NameTaken(holder)
    connection.execute(delete(schema.former_names).where(records.is_called(schema.former_names, name)))


def _is_same(name: str, other: str) -> bool:
    return name.lower() == other.lower()


def former_names(connection: Connection, project: int) -> list[str]:
    """The latest first."""
    table = schema.former_names
    return list(connection.scalars(select(table.c.key).where(table.c.project == project).order_by(table.c.id.desc())))


def remove(connection: Connection, project: int) -> None:
    """With everything that belongs to it. A run in progress loses its claim, and so ends."""
    for table in reversed(schema.metadata.sorted_tables):
        if "project" in table.c:
            connection.execute(delete(table).where(table.c.project == project))
    connection.execute(delete(schema.projects).where(schema.projects.c.id == project))
