"""Making, listing and revoking API keys."""

import re

from app.errors import Conflict, InvalidInput, NotFound
from app.service import auditing
from app.service.context import Service
from app.service.key_format import KEY, digest_of, new_key, redacted
from app.store import keys
from app.store.keys import Key, Role

MAKE_A_KEY = "`sitecast key create NAME --role admin`"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@-]{0,63}")


def create(service: Service, name: str, role: Role) -> tuple[Key, str]:
    """With the key's text, which cannot be had again."""
    if not _NAME.fullmatch(name) or KEY.search(name):
        raise InvalidInput(
            f"{redacted(name)[:80]!r} cannot be a key's name. Use up to 64 letters, digits and _ . @ -, "
            "beginning with a letter or a digit."
        )
    key, text = Key(name, role, service.clock.now()), new_key()
    with service.database.writing() as connection:
        if not keys.add(connection, key, digest_of(text.encode())):
            raise Conflict(f"There is or was a key named {name!r}, and the audit trail goes by names. Choose another.")
        auditing.record(connection, key.created_at, "create_key", None, key=name, role=role)
    return key, text


def by_digest(service: Service) -> dict[bytes, Key]:
    """Revoked keys too."""
    with service.database.reading() as connection:
        return keys.by_digest(connection)


def any_in_force(service: Service) -> bool:
    return any(key.revoked_at is None for key in by_digest(service).values())


def revoke(service: Service, name_or_key: str) -> Key:
    """A key that has been found somewhere can be revoked without knowing its name."""
    given = digest_of(name_or_key.encode(errors="replace"))
    with service.database.writing() as connection:
        for digest, key in keys.by_digest(connection).items():
            if digest == given or key.name == name_or_key:
                now = service.clock.now()
                if keys.revoke(connection, key.name, now):
                    auditing.record(connection, now, "revoke_key", None, key=key.name, role=key.role)
                return keys.by_digest(connection)[digest]
    raise NotFound(f"There is no key {redacted(name_or_key)[:80]!r}. `sitecast key list` lists them.")
