"""What a key looks like. Its prefix lets it be recognised, and blanked, wherever it should not be."""

import hashlib
import re
import secrets

KEY = re.compile(r"sitecast_[0-9a-f]{48}")


def new_key() -> str:
    return f"sitecast_{secrets.token_hex(24)}"


def digest_of(key: bytes) -> bytes:
    """192 random bits cannot be guessed, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(key).digest()


def redacted(text: str) -> str:
    return KEY.sub("sitecast_REDACTED", text)
