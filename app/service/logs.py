"""The log: a JSON object a line, or text on a terminal. Each line carries the ids of the request or job behind it."""

import logging
import logging.config
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar, Token
from functools import partial
from types import MappingProxyType
from typing import Any, TypeVar

from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

from app.service.key_format import redacted
from app.service.settings import Settings

T = TypeVar("T")
_ids: ContextVar[Mapping[str, str]] = ContextVar("ids", default=MappingProxyType({}))
_configured_by: Settings | None = None
# Nothing of ours logs these, but a library's error may quote a URL or a header.
_SECRET = re.compile(
    r"""(://[^\s/:@"]*:)[^\s@"]+(?=@)|(\bBearer )[\w.~+/=-]{16,}|((?:api_?key|password|secret|token)=)[^\s&"'\\]+""",
    re.I,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@contextmanager
def bound(**ids: str) -> Iterator[None]:
    """Whatever is logged meanwhile, by this thread or task, carries these ids."""
    token = bind(**ids)
    try:
        yield
    finally:
        unbind(token)


def bind(**ids: str) -> Token[Mapping[str, str]]:
    """With `unbind`, for where a context manager's microsecond counts."""
    return _ids.set({**_ids.get(), **ids})


unbind = _ids.reset


def carried(function: Callable[..., T]) -> Callable[..., T]:
    """For another process to call, which then logs as this one does and with the ids that are bound now."""
    return partial(_call, _configured_by, dict(_ids.get()), function)


def _call(settings: Settings | None, ids: Mapping[str, str], function: Callable[..., T], *arguments: Any) -> T:
    if settings and _configured_by is None:
        logging.config.dictConfig(logging_config(settings))
    with bound(**ids):
        return function(*arguments)


def logging_config(settings: Settings, level: str | None = None) -> dict[str, Any]:
    """For `dictConfig` or uvicorn. Libraries are heard from their warnings up: httpx would log every URL."""
    level = level or settings.log_level.upper()
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "handlers": {"stderr": {"()": _handler, "settings": settings}},
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "ERROR" else "WARNING"},
        "loggers": {"app": {"level": level}, "uvicorn.error": {"level": level}},
    }


def _handler(settings: Settings) -> logging.Handler:
    global _configured_by
    _configured_by = settings
    logging.captureWarnings(True)
    readable = settings.log_format == "text" or (settings.log_format is None and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Text("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S") if readable else _Json())
    return handler


def _without_secrets(text: str) -> str:
    return redacted(_SECRET.sub(r"\1\2\3***", text))


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        line = " ".join([super().formatMessage(record), *(f"[{name} {each}]" for name, each in _ids.get().items())])
        return _CONTROL.sub(lambda found: repr(found[0])[1:-1], line)  # a user's text cannot forge a line

    def format(self, record: logging.LogRecord) -> str:
        return _without_secrets(super().format(record))


class _Json(JsonFormatter):
    def __init__(self) -> None:
        super().__init__(
            ["levelname", "name", "process", "message"],
            rename_fields={"levelname": "level", "name": "logger", "exc_info": "exception"},
            reserved_attrs=[*RESERVED_ATTRS, "color_message"],
            timestamp="time",
        )

    def process_log_record(self, log_data: dict[str, Any]) -> dict[str, Any]:
        fields = log_data | dict(_ids.get())
        return {name: _without_secrets(each) if isinstance(each, str) else each for name, each in fields.items()}
