"""The dashboard and the API reference: static files, which read their data from the public API like any caller."""

import base64
import gzip
import hashlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter, Request, Response

from app.errors import NotFound

_WEB = Path(__file__).parents[1] / "web"
_PLOTLY = "plotly.min.js"
# Not the mimetypes module, which on Windows may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class _File:
    media_type: str
    plain: bytes
    gzipped: bytes
    etag: str


@cache
def _assets() -> dict[str, Path]:
    """All that /assets serves. A request's path is only ever a key to this."""
    own = {
        path.relative_to(_WEB).as_posix(): path for path in _WEB.rglob("*") if path.suffix in _TYPES.keys() - {".html"}
    }
    return own | {_PLOTLY: Path(str(distribution("plotly").locate_file(f"plotly/package_data/{_PLOTLY}")))}


@cache
def _read(path: Path) -> _File:
    plain = path.read_bytes()
    return _File(_TYPES[path.suffix], plain, gzip.compress(plain, 6), f'W/"{hashlib.sha256(plain).hexdigest()[:20]}"')


@cache
def _policy() -> str:
    """Plotly adds an empty style sheet, to fill by script, and one that it carries whole. Only those may be inline."""
    sheets = [b"", *re.findall(rb"\.textContent=`(\.maplibregl[^`]*)`", _assets()[_PLOTLY].read_bytes())]
    hashes = " ".join(f"'sha256-{base64.b64encode(hashlib.sha256(each).digest()).decode()}'" for each in sheets)
    return (
        f"default-src 'none'; script-src 'self'; style-src 'self' {hashes}; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )


def _serve(path: Path, request: Request) -> Response:
    file = _read(path)
    headers = {
        "Content-Security-Policy": _policy(),
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        # Code is checked by its ETag, so that an upgrade shows at once. The icon is asked for at every new address.
        "Cache-Control": "max-age=86400" if path.suffix == ".svg" else "no-cache",
        "ETag": file.etag,
        "Vary": "Accept-Encoding",
    }
    if file.etag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    if re.search(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", request.headers.get("accept-encoding", "")):
        return Response(file.gzipped, headers=headers | {"Content-Encoding": "gzip"}, media_type=file.media_type)
    return Response(file.plain, headers=headers, media_type=file.media_type)


@router.api_route("/", methods=["GET", "HEAD"])
def dashboard(request: Request) -> Response:
    return _serve(_WEB / "index.html", request)


@router.api_route("/docs", methods=["GET", "HEAD"])
def reference(request: Request) -> Response:
    return _serve(_WEB / "reference.html", request)


@router.api_route("/assets/{name:path}", methods=["GET", "HEAD"])
def asset(name: str, request: Request) -> Response:
    if name not in _assets():
        raise NotFound(f"The dashboard has no file {name[:80]!r}. Reload the page.")
    return _serve(_assets()[name], request)
