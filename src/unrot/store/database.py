"""Opens a history, brings it up to date, and runs work in transactions. Writers take turns."""

import os
import zlib
from collections.abc import Callable
from typing import Protocol, TypeVar

from sqlalchemy import URL, Connection, NullPool, create_engine, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from unrot.errors import UnrotError, UsageError
from unrot.store.schema import VERSION, VERSION_TABLE

T = TypeVar("T")
_LOCK = 0x756E726F74  # "unrot", as the key of PostgreSQL's advisory lock
_PATIENCE = 120  # seconds to wait for another writer


class StoreError(UnrotError):
    """The history cannot be read or written. It is as it was before."""


class Store(Protocol):
    def read(self, work: Callable[[Connection], T]) -> T: ...

    def change(self, work: Callable[[Connection], T]) -> T:
        """`work` may be called again, on a newer state, so it must have no other effect."""


def open_store(place: str) -> Store:
    if place.startswith("s3://"):
        from unrot.store.s3 import S3Store

        return S3Store(place)
    return Database(place)


def local_file(place: str) -> str | None:
    path = place.removeprefix("sqlite:///")
    return None if "://" in path else os.path.expanduser(path)


class Database:
    def __init__(self, place: str, name: str = "") -> None:
        self._file = local_file(place)
        if self._file is None:
            url = _server_url(place)
            self._name = f"the database {url.database or ''} on {url.host or 'this machine'}"
            options = {"connect_timeout": 20}
        else:
            url, self._name = URL.create("sqlite", database=os.path.abspath(self._file)), name or self._file
            options = {"timeout": _PATIENCE}
        try:
            # Transactions are begun by hand, since SQLite's driver would leave changes of the schema outside them.
            self._engine = create_engine(url, poolclass=NullPool, connect_args=options, isolation_level="AUTOCOMMIT")
        except ImportError:
            raise UsageError("PostgreSQL needs the postgres extra", "Install unrot[postgres].") from None

    def read(self, work: Callable[[Connection], T]) -> T:
        if self._file is not None and not os.path.exists(self._file):
            raise StoreError(
                f"{self._name}: no such history", "Record a run with `unrot monitor`, or name one with --db."
            )
        return self._transact(work, writing=False)

    def change(self, work: Callable[[Connection], T]) -> T:
        return self._transact(work, writing=True)

    def _transact(self, work: Callable[[Connection], T], *, writing: bool) -> T:
        try:
            with self._engine.connect() as connection:  # closing it rolls back whatever was not committed
                self._begin(connection, writing)
                if (version := self._version(connection)) != VERSION:
                    if not writing:
                        if version is None:
                            raise StoreError(f"{self._name}: no run has been recorded", "Start with `unrot monitor`.")
                        connection.exec_driver_sql("ROLLBACK")
                        self._begin(connection, writing=True)
                    _migrate(connection)
                result = work(connection)
                connection.exec_driver_sql("COMMIT")
                return result
        except (SQLAlchemyError, zlib.error) as error:
            cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
            raise StoreError(f"{self._name}: {cause}") from None

    def _begin(self, connection: Connection, writing: bool) -> None:
        if self._file is not None:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
        elif writing:
            connection.exec_driver_sql("BEGIN ISOLATION LEVEL READ COMMITTED")
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_PATIENCE}s'")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
        else:
            connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ")

    def _version(self, connection: Connection) -> str | None:
        tables = inspect(connection).get_table_names()
        if VERSION_TABLE not in tables:
            if tables and self._file is not None:
                raise StoreError(f"{self._name}: another program's database", "Name a new file with --db.")
            return None
        version = str(connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")))
        if not (version.isdigit() and len(version) == len(VERSION) and version <= VERSION):
            raise StoreError(f"{self._name}: written by a newer unrot, and left as it is", "Upgrade unrot.")
        return version


def _server_url(place: str) -> URL:
    try:
        url = make_url(place)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql") or "@" in (url.host or ""):
        hint = "In a password, write @ as %40."
        raise UsageError("--db takes a file, postgresql://USER:PASSWORD@HOST/NAME or s3://BUCKET/KEY", hint)
    return url.set(drivername="postgresql+psycopg")


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "unrot.store:migrations")
    command.upgrade(config, "head")
