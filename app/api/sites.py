"""Sites."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from app.api.common import Opened
from app.api.problems import documented
from app.errors import InvalidInput
from app.ingest.sites import SiteFields
from app.service import managing
from app.store.sites import SiteState

router = APIRouter(tags=["sites"], responses=documented(404))


class Site(BaseModel):
    site: str
    name: str
    latitude: float
    longitude: float
    elevation: float | None
    timezone: str

    @classmethod
    def of(cls, state: SiteState) -> "Site":
        return cls(site=state.site.id, **asdict(state.site))


class SiteBody(SiteFields):
    site: str | None = None  # so that what GET returns can be sent back


@router.get("/sites")
def list_sites(service: Opened) -> list[Site]:
    return [Site.of(state) for state in managing.list_sites(service)]


@router.get("/sites/{site}")
def read_site(site: str, service: Opened) -> Site:
    return Site.of(managing.get_site(service, site))


@router.put("/sites/{site}", responses={201: {"model": Site, "description": "The site is new"}, **documented(409)})
def put_site(site: str, body: SiteBody, service: Opened, response: Response) -> Site:
    """Add a site or change it. Adding a deleted site again brings back its data."""
    if body.site not in (None, site):
        raise InvalidInput("The site in the body is not the one in the path. Leave it out of the body.")
    if managing.put_site(service, site, body):
        response.status_code = 201
    return read_site(site, service)


@router.delete("/sites/{site}", status_code=204, responses=documented(409))
def delete_site(
    site: str, service: Opened, purge: Annotated[bool, Query(description="Erase a deleted site's data")] = False
) -> None:
    """Take a site out of service. Its data stays until a second call with `purge=true`."""
    (managing.purge_site if purge else managing.delete_site)(service, site)
