"""Who may sign in, in which role, and to which projects. There is always exactly one owner."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from unrot.store import access
from unrot.store.schema import grants, people, projects


class Role(StrEnum):
    OWNER = "owner"
    EDITOR = "editor"
    READER = "reader"


class Person(NamedTuple):
    id: int
    name: str
    role: Role
    password: str | None  # its hash; None until they have chosen one
    projects: frozenset[int]  # those granted. The owner needs no grant.

    @property
    def is_owner(self) -> bool:
        return self.role is Role.OWNER

    @property
    def may_edit(self) -> bool:
        return self.role is not Role.READER

    def may_see(self, project: int) -> bool:
        return self.is_owner or project in self.projects


def _people(connection: Connection, *conditions: ColumnElement[bool]) -> list[Person]:
    granted = defaultdict(set)
    for person, project in connection.execute(
        select(grants.c.person, grants.c.project).join(people).where(*conditions)
    ):
        granted[person].add(project)
    rows = connection.execute(select(people).where(*conditions).order_by(people.c.id))
    return [Person(row.id, row.name, Role(row.role), row.password, frozenset(granted[row.id])) for row in rows]


def everybody(connection: Connection) -> list[Person]:
    return _people(connection)


def owner(connection: Connection) -> Person:
    (person,) = _people(connection, people.c.role == Role.OWNER.value)
    return person


def with_id(connection: Connection, id: int | None) -> Person | None:
    return next(iter(_people(connection, people.c.id == id)), None) if id else None


def called(connection: Connection, name: str) -> Person | None:
    """Letter case does not matter."""
    return next((person for person in everybody(connection) if person.name.casefold() == name.casefold()), None)


def add(connection: Connection, name: str, role: Role, granted: Iterable[int]) -> int:
    id = int(connection.execute(insert(people).values(name=name, role=role.value).returning(people.c.id)).scalar_one())
    grant(connection, id, role, granted)
    return id


def grant(connection: Connection, person: int, role: Role, granted: Iterable[int]) -> None:
    """Replaces a person's role and projects. A project that does not exist is passed over."""
    connection.execute(update(people).where(people.c.id == person).values(role=role.value))
    connection.execute(delete(grants).where(grants.c.person == person))
    if existing := set(connection.scalars(select(projects.c.id))).intersection(granted):
        connection.execute(insert(grants), [{"person": person, "project": project} for project in existing])


def rename(connection: Connection, person: int, name: str) -> None:
    connection.execute(update(people).where(people.c.id == person).values(name=name))


def set_password(connection: Connection, person: int, hash: str | None) -> None:
    """Whoever had the old password, a session or a link is shut out."""
    access.withdraw_keys(connection, person)
    replace_hash(connection, person, hash)


def replace_hash(connection: Connection, person: int, hash: str | None) -> None:
    """For a stronger hash of the same password."""
    connection.execute(update(people).where(people.c.id == person).values(password=hash))


def reset_owner(connection: Connection) -> str:
    """Signs everybody out. Returns the code that sets the owner's new password."""
    id = owner(connection).id
    set_password(connection, id, None)
    access.close_every_session(connection)
    return access.create_link(connection, id)


def remove(connection: Connection, person: int) -> None:
    access.withdraw_keys(connection, person)
    connection.execute(delete(grants).where(grants.c.person == person))
    connection.execute(delete(people).where(people.c.id == person))
