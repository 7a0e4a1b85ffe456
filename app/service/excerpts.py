"""What a history and a list of vintages have in common: finding their variables, and making the reply."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from app.learn.issued import Forecast
from app.present import csv_text
from app.present.as_json import dumps
from app.present.excerpts import Excerpt, Layout, Wanted
from app.present.excerpts_csv import csv_of
from app.present.excerpts_joined import Joined, joined
from app.present.options import Options
from app.service.reply_cache import Reply
from app.service.staleness import warnings_at
from app.store import history
from app.store.database import Connection
from app.store.history import Origin
from app.weather.site import Site

NO_FORECAST, OLD_FORECAST, EARLIER_HINDCAST = "no_forecast", "old_forecast", "earlier_hindcast"
_CAUSES = {
    NO_FORECAST: "Nothing issued or hindcast by then has a value. A hindcast fills the days that have model runs.",
    OLD_FORECAST: "The forecast was over a day old.",
    EARLIER_HINDCAST: "The hindcast is of an earlier time, so it knows less than it could. Hindcast at this time.",
}


@dataclass(frozen=True)
class Excerpts:
    """`each` reads the store as it goes, and can be gone through once."""

    site: Site
    layout: Layout
    heading: Mapping[str, Any]
    labels: Sequence[str]
    noun: str  # for what one excerpt stands for
    each: Iterable[Excerpt]

    @property
    def timezone(self) -> str:
        return self.layout.options.timezone_at(self.site)

    def joined(self) -> tuple[Joined, Joined, dict[str, str]]:
        """The steps, the daily variables, and the warnings that any of them has."""
        steps, daily, warned = joined(self.layout, self.each, self.labels, self.timezone)
        warnings = {
            code: f"For {count:,} {self.noun}{'s' * (count > 1)}. {_CAUSES.get(code, 'The rows say which.')}"
            for code, count in warned.items()
        }
        return steps, daily, warnings

    def reply(self) -> Reply:
        if self.layout.options.format == "csv":
            return Reply.of(csv_of(self.site, self.layout, self.each, self.labels), csv_text.MEDIA_TYPE)
        steps, daily, warnings = self.joined()
        content = {"site": self.site.id, **self.heading, "warnings": list(warnings), "warning_details": warnings}
        content |= steps.document() | ({"daily": daily.document()} if daily.names else {})
        return Reply.of(dumps(content))


def layout_of(connection: Connection, site_id: str, times: Mapping[Origin, Sequence[int]], options: Options) -> Layout:
    """Going by the last and the first forecast of each origin, of which there must be one."""
    samples = [
        forecast
        for origin, found in times.items()
        for forecast in history.each_of(connection, site_id, origin, [*found[-1:], *found[:1]])
        if forecast
    ]
    return Layout.of(samples, options)


def excerpt_of(
    layout: Layout, forecast: Forecast, wanted: Wanted, labels: Mapping[str, str | int], own: Iterable[str] = ()
) -> Excerpt | None:
    """With the warnings that a read at that moment had, and its `own`. None if it has no value."""
    warnings = warnings_at(forecast, wanted.moment) | {code: _CAUSES[code] for code in own}
    table = layout.table(forecast, wanted, warnings)
    return Excerpt(wanted, table, list(warnings), labels) if table else None
