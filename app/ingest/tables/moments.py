"""The moment that each row speaks of, from whichever columns hold its date, its hour and its zone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.ingest.batch import UNSTATED
from app.ingest.tables import zones
from app.ingest.tables.fields import Fields
from app.ingest.tables.headings import CLOCKS, zone_in
from app.ingest.tables.stamps import Stamps, read_calendar, read_clocks, read_stamps
from app.weather.arrays import Floats, Ints, Mask
from app.weather.site import Site
from app.weather.times import DAY, HOUR, MINUTE
from app.weather.variables import DAILY, find

TIME_PARTS = ("date", *CLOCKS, "year", "month", "day", "minute", "repeated_hour")
_CALENDAR = ("year", "month", "day")
_YEAR_2100 = 4_102_444_800
_DESCRIBED = {"local": "in each site's local time", "standard": "in local standard time"}


@dataclass(frozen=True)
class Moments:
    fields: Fields
    site: Ints  # each row's position in `site_ids`
    site_ids: Sequence[str]
    known: Mapping[str, Site]

    def of_field(self, name: str, *, optional: bool = False) -> Ints:
        """An optional time that is empty comes out as UNSTATED."""
        stamps = self._stamps(name, optional=optional)
        everywhere = np.ones(len(self.site), dtype=bool)
        # Such a time repeats from row to row, so the order of rows says nothing about it.
        return self._in_utc(name, [name], stamps, np.arange(len(self.site)), everywhere)

    def valid_time(self, series: Ints, values: Mapping[str, Floats]) -> Ints:
        """`series` tells apart the sites or runs, each of which is in order of time."""
        names, stamps = self._valid_stamps()
        has_values = np.logical_or.reduce([~np.isnan(column) for column in values.values()])
        has_clock = self.fields.table.anywhere("times of day", not np.isnan(stamps.clock).all())
        if has_clock or ("init_time" in self.fields and not set(values) & set(DAILY)):
            return self._in_utc("valid_time", names, stamps, series, has_values)
        if "init_time" not in self.fields and (hourly := [name for name in values if find(name) and name not in DAILY]):
            self.fields.table.refuse(
                0,
                names[0],
                f"has no time of day, which {hourly[0]} needs. Add it, name its column with --column time=HEADING, "
                f"or keep to {' and '.join(DAILY)} with --ignore.",
            )
        self.fields.note("valid_time", self.fields.column(names[0]), "the start of each site's local day")
        moments = np.full(len(series), np.nan)
        for zone, rows in self._zones(names[0], "local", np.ones(len(series), dtype=bool)):
            moments[rows] = zones.day_starts(stamps.day[rows].astype(np.int64), zone)
        return self._checked(names[0], moments)

    def _stamps(self, name: str, *, optional: bool = False) -> Stamps:
        fields = self.fields
        order = (fields.layout and fields.layout.date_order) or fields.options.date_order
        return read_stamps(fields.table, name, order, optional=optional)

    def _valid_stamps(self) -> tuple[list[str], Stamps]:
        """The columns that make up valid_time, and what they say."""
        fields, table = self.fields, self.fields.table

        def first_of(*names: str) -> str | None:
            present = [name for name in names if name in fields]
            return min(present, key=lambda name: name not in fields.options.columns, default=None)

        clock, dated = first_of(*CLOCKS), first_of("valid_time", "date")
        if not dated and all(name in fields for name in _CALENDAR):
            unsaid = np.full(len(table), np.nan)
            names, stamps = list(_CALENDAR), Stamps(read_calendar(table), unsaid, unsaid, np.zeros(len(table), bool))
        else:
            if not dated:
                dated, clock = clock, None
            table.require(dated or "valid_time")
            names = [dated or "valid_time"]
            stamps = self._stamps(names[0])
        is_whole = (stamps.clock > 0).any() or (dated == "valid_time" and not np.isnan(stamps.offset).all())
        if clock and not table.anywhere("whole times", is_whole):
            times = read_clocks(table, clock)
            names.append(clock)
            stamps = replace(times, day=stamps.day, date_order=stamps.date_order)
            if "minute" in fields and clock == "hour":
                minute = table.numbers("minute")
                table.refuse_any(~((minute >= 0) & (minute < 60)), "minute", "is not from 0 to 59. Correct it.")
                names, stamps = [*names[:-1], "minute", clock], replace(stamps, clock=stamps.clock + minute * MINUTE)
        if "repeated_hour" in fields:
            flags = pc.is_in(pc.utf8_lower(table.cells["repeated_hour"]), pa.array(["y", "yes", "true", "1"]))
            # Elsewhere the same heading marks all of summer time, in which case it is set outside the repeated hour.
            again = np.array(flags)
            flagged = table.findings.gathered("flagged times", np.unique(np.nan_to_num(stamps.clock[again])).tolist())
            if flagged and max(flagged) - min(flagged) <= HOUR:
                stamps = replace(stamps, again=again)
        return names, stamps

    def _in_utc(self, field: str, names: list[str], stamps: Stamps, series: Ints, has_values: Mask) -> Ints:
        table, name, clock = self.fields.table, names[-1], np.nan_to_num(stamps.clock)
        wall = stamps.day + clock
        table.refuse_any((wall < -DAY) | (wall > _YEAR_2100 + DAY), names[0], _OUTSIDE)
        moments, is_local = wall - stamps.offset, np.isnan(stamps.offset) & ~np.isnan(wall)
        ends_days = name == "hour_ending" or table.anywhere((field, "hour 24"), clock.max() >= DAY)
        is_numbered = ends_days and not table.anywhere((field, "clock times"), clock.min() <= 0 or (clock % HOUR).any())
        zone_name, on_long_day = self._zone_name(names), np.zeros(len(wall), bool)
        if is_local.any() and not zone_name:
            table.refuse_any(is_local, name, _NO_ZONE)
        for zone, rows in self._zones(name, zone_name, is_local) if is_local.any() else ():
            if zone_name == "standard":
                moments[rows] = zones.from_standard_time(wall[rows].astype(np.int64), zone)
                continue
            day, hours = stamps.day[rows].astype(np.int64), clock[rows].astype(np.int64)
            first, last = zones.passes(day + hours, zone)
            length = zones.day_starts(day + DAY, zone) - zones.day_starts(day, zone)
            on_long_day[rows] = length > DAY
            for group in _days_of_series(series[rows], day, (length != DAY) | (last > first)):
                at = rows[group]
                if is_numbered:
                    first[group], last[group] = zones.hour_ending_passes(
                        day[group[0]], hours[group], has_values[at], zone
                    )
                if (is_repeated := last[group] > first[group]).any():
                    again = self._second_pass(name, at, hours[group], is_repeated, stamps.again[at], has_values[at])
                    first[group] = np.where(again, last[group], first[group])
            moments[rows] = first
        table.refuse_any(is_local & np.isnan(moments) & has_values, name, _SKIPPED)
        table.refuse_any((clock > DAY) & ~on_long_day & has_values, name, _NO_SUCH_HOUR)
        columns = " and ".join(map(self.fields.column, names))
        order = f"dates in the order {stamps.date_order}" if stamps.date_order else ""
        described = "with its own offset"
        if table.findings.so_far(f"local {field}", is_local.sum()):
            described = _DESCRIBED.get(zone_name, f"in {zone_name}")
        self.fields.note(field, columns, order, "hours numbered by their end" * is_numbered, described)
        return self._checked(names[0], moments)

    def _second_pass(
        self, name: str, rows: Ints, clock: Ints, is_repeated: Mask, marked: Mask, has_values: Mask
    ) -> Mask:
        found = marked if marked.any() else zones.second_pass(clock, is_repeated)
        choice = self.fields.options.repeated_hour
        if found is None and not choice and (is_repeated & has_values).any():
            self.fields.table.refuse(int(rows[(is_repeated & has_values).argmax()]), name, _TWICE)
        return np.full(len(rows), choice == "second") if found is None else found

    def _zone_name(self, names: list[str]) -> str:
        """What the file says of its zone goes before what the user says of all files."""
        fields, layout = self.fields, self.fields.layout
        for name in names:
            stated = zone_in(fields.remarks.get(name, ""))
            if stated == "local":
                return fields.options.timezone or stated
            if stated == "standard":
                return stated
            if zone := zones.find_zone(stated):
                return str(zone)
            if stated:
                fields.table.refuse(0, name, "is under a heading whose offset is not clear. Write it like UTC+05:30.")
        if layout and layout.zone and not (layout.zone_can_differ and fields.options.timezone):
            return layout.zone
        return fields.options.timezone or ""

    def _zones(self, name: str, zone_name: str, wanted: Mask) -> list[tuple[tzinfo, Ints]]:
        """Each zone, with the rows that are in it."""
        if zone := zones.find_zone(zone_name):
            return [(zone, np.flatnonzero(wanted))]
        given = zones.find_zone(self.fields.options.timezone or "")
        of_site = [zones.find_zone(self.known[id_].timezone) if id_ in self.known else given for id_ in self.site_ids]
        for index, site_id in enumerate(self.site_ids):
            if not of_site[index]:
                self.fields.table.refuse_any(
                    wanted & (self.site == index),
                    name,
                    f"is in the time zone of the site {site_id!r}, which is not known. Add the site first, "
                    f"or import it as a site that is, with --site ID={site_id}.",
                )
        groups = [
            (zone, np.flatnonzero(wanted & np.array([each == zone for each in of_site])[self.site]))
            for zone in dict.fromkeys(filter(None, of_site))
        ]
        return [(zone, rows) for zone, rows in groups if len(rows)]

    def _checked(self, name: str, moments: Floats) -> Ints:
        self.fields.table.refuse_any((moments < 0) | (moments >= _YEAR_2100), name, _OUTSIDE)
        return np.where(np.isnan(moments), UNSTATED, np.nan_to_num(moments).astype(np.int64))


def _days_of_series(series: Ints, day: Ints, wanted: Mask) -> list[Ints]:
    """The rows of each series on each day that has a wanted row, in the order of the file."""
    rows = np.flatnonzero(np.isin(day, day[wanted]))
    rows = rows[np.lexsort((day[rows], series[rows]))]
    return np.split(rows, np.flatnonzero(np.diff(series[rows]) | np.diff(day[rows])) + 1) if len(rows) else []


_OUTSIDE = "is not between 1970 and 2099. Check the year."
_NO_ZONE = (
    "is not a time with a zone. Write it like 2025-07-15T00:00Z or 2025-07-15T02:00+02:00, or import it with "
    "--timezone: UTC, a zone like Europe/Paris, local (the site's) or standard (the site's, without summer time)."
)
_SKIPPED = (
    "does not exist on that day, since the clocks go forward. If the file keeps to winter time, "
    "give --timezone standard or its offset; otherwise remove the row."
)
_TWICE = (
    "comes twice on that day, since the clocks go back, and the order of the rows does not tell which this is. "
    "Add the offset, or give --repeated-hour first or second; if the file keeps to winter time, --timezone standard."
)
_NO_SUCH_HOUR = "is past the end of its day, on which the clocks do not go back. Check the date and --timezone."
