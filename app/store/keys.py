"""API keys, of which only the hashes are kept."""

from dataclasses import asdict, dataclass, fields
from typing import Literal, TypeAlias

from sqlalchemy import select, update

from app.store.database import Connection, upsert
from app.store.tables.access import api_keys

Role: TypeAlias = Literal["read", "ingest", "admin"]  # each may do all that the one before it may


@dataclass(frozen=True)
class Key:
    name: str
    role: Role
    created_at: int
    revoked_at: int | None = None


def add(connection: Connection, key: Key, digest: bytes) -> bool:
    """False if the name is taken."""
    statement = upsert(connection, api_keys).values(**asdict(key), digest=digest.hex())
    return connection.scalar(statement.on_conflict_do_nothing().returning(api_keys.c.name)) is not None


def by_digest(connection: Connection) -> dict[bytes, Key]:
    query = select(api_keys.c.digest, *(api_keys.c[field.name] for field in fields(Key))).order_by(api_keys.c.name)
    return {bytes.fromhex(digest): Key(*rest) for digest, *rest in connection.execute(query)}


def revoke(connection: Connection, name: str, now: int) -> bool:
    """False if it is revoked already."""
    in_force = (api_keys.c.name == name, api_keys.c.revoked_at.is_(None))
    return bool(connection.execute(update(api_keys).where(*in_force).values(revoked_at=now)).rowcount)
