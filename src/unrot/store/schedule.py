"""Which scheduled runs are due, and who has them. A worker holds a short lease, and renews it while it lives."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select, update

from unrot.store.schema import boards, projects

LEASE_SECONDS = 60
_MOST_ATTEMPTS = 3


class Job(NamedTuple):
    project: int
    key: str
    site: str
    traffic: str | None
    hours: int
    due: int

    @property
    def run_key(self) -> str:
        """The same for every attempt, so the run counts once."""
        return f"scheduled-{self.due}"


def _is_free(now: int) -> ColumnElement[bool]:
    return boards.c.site.is_not(None) & (boards.c.due <= now) & (func.coalesce(boards.c.lease, 0) < now)


def is_any_due(connection: Connection, now: int) -> bool:
    return connection.scalar(select(boards.c.project).where(_is_free(now)).limit(1)) is not None


def claim(connection: Connection, now: int, most_at_once: int) -> Job | None:
    if (connection.scalar(select(func.count()).where(boards.c.lease >= now)) or 0) >= most_at_once:
        return None
    columns = (boards.c.project, projects.c.key, boards.c.site, boards.c.traffic, boards.c.hours, boards.c.due)
    query = select(*columns, func.coalesce(boards.c.attempts, 0)).join(projects).where(_is_free(now))
    if (row := connection.execute(query.order_by(boards.c.due)).first()) is None:
        return None
    job, attempts = Job(*row[:-1]), row[-1]
    if attempts >= _MOST_ATTEMPTS:
        finish(connection, job, now, f"its worker died {attempts} times")
        return None
    connection.execute(update(boards).where(_own(job)).values(lease=now + LEASE_SECONDS, attempts=attempts + 1))
    return job


def _own(job: Job) -> ColumnElement[bool]:
    return boards.c.project == job.project


def renew(connection: Connection, job: Job, now: int) -> None:
    connection.execute(update(boards).where(_own(job), boards.c.lease.is_not(None)).values(lease=now + LEASE_SECONDS))


def finish(connection: Connection, job: Job, now: int, trouble: str | None) -> None:
    """Runs that were missed while the server was down are not made up for."""
    period = job.hours * 3600
    following = job.due + period * (max(0, now - job.due) // period + 1)
    connection.execute(update(boards).where(_own(job)).values(lease=None, attempts=0, trouble=trouble))
    connection.execute(update(boards).where(_own(job), boards.c.due == job.due).values(due=following))
