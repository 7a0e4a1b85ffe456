"""What a column's heading says: a field, and perhaps a unit or a time zone."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from app.ingest.tables.units import find_unit, units_of
from app.ingest.tables.zones import find_zone

# Fields that say where and when, rather than what was measured.
_KEYS = {
    "site": "site_id station station_id station_code location",
    "source": "model",
    "init_time": "init run_time reference_time forecast_reference_time",
    "available_time": "",
    "valid_time": "timestamp time_stamp datetime date_time valid observation_time obs_time",
    "date": "datum delivery_date operating_day oper_day",
    "time": "uhrzeit time_of_day",
    "hour": "hr",
    "hour_ending": "he hour_end",
    "hour_beginning": "hb hour_starting",
    "repeated_hour": "dst_flag repeated_hour_flag",
    "year": "",
    "month": "",
    "day": "",
    "minute": "",
    "name": "site_name",
    "timezone": "time_zone tz",
}
_MEASURES = {
    "temperature": "temp air_temperature air_temp dry_bulb dry_bulb_temperature",
    "dew_point": "dew_point_temperature dew_point_temp",
    "temperature_max": "tmax max_temp max_temperature maximum_temperature",
    "temperature_min": "tmin min_temp min_temperature minimum_temperature",
    "relative_humidity": "rh humidity rel_hum rel_humidity",
    "wind_speed": "wind_spd wspd",
    "wind_direction": "wind_dir wdir",
    "wind_gust": "gust wind_gusts gust_speed",
    "pressure": "pressure_msl",
    "shortwave_radiation": "ghi global_radiation solar_radiation global_horizontal_irradiance",
    "precipitation": "precip rain rainfall",
    "latitude": "lat",
    "longitude": "lon lng long",
    "elevation": "elev altitude",
}
_FIELD_BY_LETTERS = {
    name.replace("_", ""): field for field, names in (_KEYS | _MEASURES).items() for name in (field, *names.split())
}
CLOCKS = ("time", "hour", "hour_ending", "hour_beginning")
TIMES = ("valid_time", "init_time", "available_time", "date", *CLOCKS)
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_LEVEL = re.compile(r"(.+?)(?:_at)?_([1-9]\d*)_?(m|hpa)")
_ZONE = re.compile(
    r"(?<![a-z])(?:(?:utc|gmt)(?: ?[+\-\u2212\u2013] ?\d[\d:.,]*h?)?|lst|local(?:[ _]standard)?)(?![a-z])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Meaning:
    field: str
    remark: str = ""  # the unit or zone, as it is written


@lru_cache(maxsize=1024)
def slug(heading: str) -> str:
    """`Wind Speed (km/h)` gives `wind_speed_km_h`."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", heading).lower() if not unicodedata.combining(c))
    return re.sub(r"\W+", "_", plain).strip("_")


@lru_cache(maxsize=1024)
def meaning_of(heading: str) -> Meaning | None:
    """None for a heading such as `temperature_gradient_x`, which names no field that we know."""
    remarks = [text.strip() for text in _BRACKETED.findall(heading)]
    levels = [text for text in remarks if _LEVEL.fullmatch(f"x_{slug(text)}")]
    remarks = [text for text in remarks if text not in levels]
    name = " ".join([_BRACKETED.sub(" ", heading), *levels]).strip()
    if field := _field(name):
        return Meaning(field, " ".join(remarks))
    if (zone := _ZONE.search(name)) and (field := _field(name.replace(zone[0], " "))) in TIMES:
        return Meaning(field, heading)
    for start, rest in _splits(name):
        if (field := _field(start.removesuffix(" in"))) and find_unit(field, rest):
            return Meaning(field, rest)
    return None


def remark_in(heading: str, field: str) -> str:
    """The unit or zone in a heading that the user has said is this field's."""
    if field in TIMES:
        return heading if zone_in(heading) else ""
    remarks = [text for text in _BRACKETED.findall(heading) if not _LEVEL.fullmatch(f"x_{slug(text)}")]
    # A lone letter at the end, as in Sensor_F, is as likely to be a name.
    endings = [rest for _, rest in _splits(heading) if len(rest) > 1 and find_unit(field, rest)]
    return next((text for text in remarks if find_unit(field, text)), None) or [*remarks, *endings, ""][0]


def zone_in(text: str) -> str:
    """The zone that a text names, as `--timezone` would; empty if it names none."""
    if (named := re.search(r"[A-Za-z]+(/[\w+-]+)+", text)) and find_zone(named[0]):
        return named[0]
    found = [re.sub(r"[\u2212\u2013]", "-", each).replace(" ", "").lower() for each in _ZONE.findall(text)]
    zone = max(found, key=lambda each: "+" in each or "-" in each, default="")  # as in `Local time (UTC-5)`
    return "standard" if zone == "lst" or zone.endswith("standard") else zone.rstrip("h:.,")


def _field(name: str) -> str | None:
    words = slug(name)
    level = _LEVEL.fullmatch(words)
    stem, suffix = (level[1], f"_{level[2]}{level[3]}") if level else (words, "")
    field = _FIELD_BY_LETTERS.get(stem.replace("_", ""), stem) + suffix
    field = "wind_gust" if field == "wind_gust_10m" else field  # gusts are kept at no other height
    return field if field in _KEYS or units_of(field) else None


def _splits(name: str) -> list[tuple[str, str]]:
    """Each way to cut a heading in two between words, as in `temp_degF`, `Temp °F` and `TempF`."""
    cuts = re.finditer(r"[\s_,/-]+|(?=[°%℃℉])|(?<=[a-z])(?=[A-Z])", name)
    return [(name[: cut.start()], name[cut.end() :]) for cut in cuts]
