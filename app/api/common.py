"""What the routes share."""

import re
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, Request
from pydantic import AwareDatetime, BeforeValidator, Field
from pydantic_core import PydanticCustomError

from app.service.context import Service


async def _service(request: Request) -> Service:
    return request.app.state.service


def not_a_number(value: object) -> object:
    """Pydantic would read 20250715 as seconds since 1970."""
    if isinstance(value, int | float) or (isinstance(value, str) and re.fullmatch(r"[-+]?[\d.]+", value.strip())):
        raise PydanticCustomError("datetime_parsing", "Input should be a time, not a number")
    return value


Opened = Annotated[Service, Depends(_service)]
Moment = Annotated[
    AwareDatetime,
    Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(2100, 1, 1, tzinfo=UTC)),
    BeforeValidator(not_a_number),
]


def seconds(moment: datetime | None) -> int | None:
    return int(moment.timestamp()) if moment else None
