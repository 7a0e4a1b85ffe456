"""What a site must say about itself."""

import re
from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from app.weather.site import Site

IDENTIFIER = re.compile(r"\w([\w.:+@ -]{0,62}[\w.])?")
IDENTIFIER_RULE = (
    "Use up to 64 letters, digits, spaces, dots, hyphens and underscores, starting with a letter or digit."
)


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _zone(name: str) -> str:
    if name.lower() not in _zones():
        raise ValueError("use an IANA time zone, such as Europe/Paris or UTC")
    return _zones()[name.lower()]


Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")]
TimeZone = Annotated[str, AfterValidator(_zone)]


class SiteFields(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: Name | None = Field(None, description="Defaults to the site's id")
    latitude: float = Field(ge=-90, le=90, examples=[42.29])
    longitude: float = Field(ge=-180, le=180, examples=[18.84])
    elevation: float | None = Field(None, ge=-500, le=9000, description="Metres above sea level")
    timezone: TimeZone = Field(examples=["Europe/Podgorica"])

    def as_site(self, site_id: str) -> Site:
        return Site(site_id, self.name or site_id, self.latitude, self.longitude, self.elevation, self.timezone)
