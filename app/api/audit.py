"""Who changed what."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app.api.common import Moment, Opened, seconds
from app.service import auditing
from app.store.audit import Search

router = APIRouter(tags=["audit"])


class AuditQuery(BaseModel):
    site: str | None = Field(None, max_length=200)
    actor: str | None = Field(None, max_length=200, examples=["key:duty"])
    action: str | None = Field(None, max_length=200, examples=["rollback"])
    start: Moment | None = None
    end: Moment | None = None
    before: int | None = Field(None, ge=1, lt=2**53, description="For the next page: the last serial of this one")
    limit: int = Field(100, ge=1, le=10_000)


class AuditEntry(BaseModel):
    serial: int
    at: datetime
    actor: str = Field(description="`key:NAME`, `user:NAME` for a command, `local` without keys, or `scheduler`")
    action: str = Field(examples=["promote", "rollback", "delete_site", "purge_site", "create_key", "revoke_key"])
    site: str | None
    details: dict[str, Any] = Field(examples=[{"variable": "temperature", "model": "5be1c0de", "replaced": "0ddba11"}])


@router.get("/audit")
def read_audit(query: Annotated[AuditQuery, Query()], service: Opened) -> list[AuditEntry]:
    """Promotions, rollbacks, deletions and changes of keys, newest first."""
    start, end = seconds(query.start), seconds(query.end)
    search = Search(query.limit, query.site, query.actor, query.action, start, end, query.before)
    return [AuditEntry.model_validate(vars(entry)) for entry in auditing.entries(service, search)]
