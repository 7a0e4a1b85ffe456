"""Without keys, only programs on this machine and the service's own pages are served."""

from collections.abc import Collection
from functools import lru_cache
from ipaddress import IPv6Address, ip_address
from re import fullmatch

from starlette.types import Scope

from app.api.access_rules import LOOKING

_PROXY_HEADERS = frozenset(
    {b"forwarded", b"via", b"x-forwarded-for", b"x-forwarded-host", b"x-forwarded-proto", b"x-real-ip"}
)


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """A name is never looked up: whoever owns it can point it at loopback, which is DNS rebinding."""
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (address.ipv4_mapped or address if isinstance(address, IPv6Address) else address).is_loopback


@lru_cache(maxsize=64)
def _names_loopback(host: bytes) -> bool:
    match = fullmatch(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?", host.decode("latin-1"))
    return match is not None and is_loopback(match[1] or match[2])


def why_not_local(scope: Scope, headers: dict[bytes, bytes], allowed_origins: Collection[bytes]) -> str | None:
    # A server may take the client's address from a header, so the presence of one is enough.
    if not _PROXY_HEADERS.isdisjoint(headers):
        return "came through a proxy"
    if not (client := scope.get("client")) or not is_loopback(client[0]):
        return "did not come from a loopback address"
    if not _names_loopback(host := headers.get(b"host", b"localhost")):
        return "has a Host other than localhost or a loopback address"
    if (origin := headers.get(b"origin")) is not None:
        own = origin in (b"http://" + host, b"https://" + host)
        return (
            None
            if own or origin in allowed_origins
            else "came from a page whose origin is not in SITECAST_CORS_ORIGINS"
        )
    # Images, scripts and frames come without an Origin. A link may be followed: its page cannot read the answer.
    by_link = scope["method"] in LOOKING and headers.get(b"sec-fetch-dest") == b"document"
    if headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin") and not by_link:
        return "came from a page on another origin"
    return None
