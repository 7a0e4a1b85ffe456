"""Operators' declarations."""

from datetime import datetime
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from app.api.common import Moment, Opened, seconds
from app.api.problems import documented
from app.learn import history
from app.service import quality
from app.store.declarations import Entry

router = APIRouter(tags=["quality"], responses=documented(404))
Kind = Literal["exclude", "suspend", "move"]


class Declaration(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [{"kind": "exclude", "subject": "temperature", "start": "2025-07-01T00:00:00Z"}]
        },
    )

    kind: Kind = Field(description="Exclude a period's observations, suspend a source, or declare a sensor's move")
    subject: str | None = Field(None, max_length=64, description="The source; or the variable, by default every one")
    start: Moment
    end: Moment | None = Field(None, description="Not included. Default: until the declaration is withdrawn")
    note: str = Field("", max_length=1000, pattern=r"^[^\x00]*$")


class Declared(BaseModel):
    id: str
    kind: Literal[Kind, "shift"] = Field(description="A shift is found by live verification")
    subject: str | None
    variable: str | None = Field(description="Of a shift")
    amount: float | None = Field(description="Of a shift: how much higher the source's runs are from the start on")
    start: datetime
    end: datetime | None
    note: str
    declared_at: datetime
    withdrawn_at: datetime | None

    @classmethod
    def of(cls, entry: Entry) -> "Declared":
        fields = vars(entry) | vars(entry.declaration)
        return cls.model_validate({name: fields[name] for name in cls.model_fields})


@router.get("/sites/{site}/declarations")
def list_declarations(site: str, service: Opened) -> list[Declared]:
    return [Declared.of(entry) for entry in quality.list_declarations(service, site)]


@router.post("/sites/{site}/declarations", status_code=201)
def declare(site: str, body: Declaration, service: Opened) -> Declared:
    """A new forecast is issued at once, and the site is retrained."""
    declaration = history.Declaration(body.kind, body.subject, int(body.start.timestamp()), seconds(body.end))
    return Declared.of(quality.declare(service, site, declaration, body.note))


@router.delete("/sites/{site}/declarations/{id}", status_code=204)
def withdraw(site: str, id: str, service: Opened) -> None:
    """Undo a declaration: the period is reinstated, the source resumed or the move forgotten."""
    quality.withdraw(service, site, id)
