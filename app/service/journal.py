"""A job's record of what it has done, by which it goes on after a crash and never does a step twice."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from app.service.registering import Result
from app.store import jobs
from app.store.database import Connection, Database


class LeaseLost(Exception):
    """The job has passed to another worker. Raised within a transaction, it undoes the step."""


class Journal:
    """That of a command, which keeps nothing."""

    def entries(self) -> list[dict[str, Any]]:
        return []

    def note(self, connection: Connection, results: Sequence[Result]) -> None:
        """Call it in the transaction that stores the step."""


@dataclass(frozen=True)
class LeasedJournal(Journal):
    database: Database
    job_id: str
    lease: str

    def entries(self) -> list[dict[str, Any]]:
        with self.database.reading() as connection:
            return jobs.results_of(connection, self.job_id)

    def note(self, connection: Connection, results: Sequence[Result]) -> None:
        self.add(connection, [asdict(each) for each in results])

    def add(self, connection: Connection, entries: Sequence[dict[str, Any]]) -> None:
        self.record(connection, status="running")
        if entries:
            jobs.add_results(connection, self.job_id, entries)

    def progress(self, activity: str, done: int, total: int) -> None:
        with self.database.writing() as connection:
            self.record(connection, activity=activity, done=done, total=total)

    def record(self, connection: Connection, **changes: Any) -> None:
        if not jobs.record(connection, self.job_id, self.lease, **changes):
            raise LeaseLost
