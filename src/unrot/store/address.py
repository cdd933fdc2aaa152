"""Where the dashboard is, so that a command can print a link to it."""

from sqlalchemy import Connection, delete, insert, select, update

from unrot.store.schema import server


def note_listening(connection: Connection, address: str) -> None:
    """A server that has moved is no longer where the owner last reached it."""
    if connection.scalar(select(server.c.listens_at)) != address:
        connection.execute(delete(server))
        connection.execute(insert(server).values(listens_at=address))


def note_reached(connection: Connection, address: str) -> None:
    """Only for the owner's own request, since anybody can send any Host header."""
    connection.execute(update(server).values(reached_at=address))


def best_known(connection: Connection) -> str | None:
    """Behind a proxy, only the owner's browser knows the public address."""
    row = connection.execute(select(server)).first()
    return str(row.reached_at or row.listens_at) if row else None
