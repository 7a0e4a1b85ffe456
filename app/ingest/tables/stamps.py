"""Dates and clock times as they are written, before any time zone is applied."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from app.ingest.table import Table
from app.weather.arrays import Floats, Mask
from app.weather.times import DAY, HOUR, MINUTE

_DATE = r"\d{8}|\d{1,4}[-/. ]+(?:\d\d?|[A-Z]{3,9})[-/., ]+(?:\d{4}|\d\d?)|[A-Z]{3,9}[. ]+\d\d?[, ]+\d{4}"
_CLOCK = (
    r"(?P<hour>\d\d?)(?::?(?P<minute>[0-5]\d)(?::?(?P<second>[0-5]\d(?:\.\d+)?))?)? ?(?P<half>[AP]M)? ?"
    r"(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours_east>0?\d|1[0-4])(?::?(?P<minutes_east>[0-5]\d))?)?(?P<again>[*X])?"
)
# Digits may run on from a date only if the date is all digits too.
_STAMP = rf"^(?P<date>{_DATE})(?:(?:T|[ _,]+){_CLOCK})?$"
_RUN_TOGETHER = r"^((?:19|20)\d{6})(\d\d|\d{4}|\d{6})(Z?)$"
_UNIX_TIME = r"^1[0-8]\d{8}(\d{3})?$"  # 2001 to 2030, before such a number could be read as a date and an hour
_PLAIN_FORMATS = ("%Y-%m-%d", "%Y%m%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%d-%b-%y")
_TEXTS_AT_A_TIME = 50_000  # taking one apart needs several times its room
_ORDERS = {"dmy": ("%d-%m-%Y", "%d-%m-%y"), "mdy": ("%m-%d-%Y", "%m-%d-%y"), "ymd": ("%y-%m-%d",)}


@dataclass(frozen=True)
class Stamps:
    """Seconds, for each row; NaN where the row does not say."""

    day: Floats
    clock: Floats
    offset: Floats
    again: Mask  # marked as the second pass of an hour that the clocks repeat
    date_order: str | None = None  # if one was needed


def read_stamps(table: Table, field: str, date_order: str | None, *, optional: bool = False) -> Stamps:
    position, texts = _tidied(table, field)
    starts = range(0, len(texts), _TEXTS_AT_A_TIME)
    dates, *of_clocks = zip(*(_date_and_clock(texts.slice(at, _TEXTS_AT_A_TIME)) for at in starts), strict=True)
    day, date_order = _days(table, field, pa.concat_arrays(dates), position, date_order)
    clock, offset, again = map(np.concatenate, of_clocks)
    is_unix = _mask(pc.match_substring_regex(texts, _UNIX_TIME))
    seconds = _figures(pc.utf8_slice_codeunits(texts.filter(is_unix), 0, 10))
    day[is_unix], clock[is_unix], offset[is_unix] = seconds // DAY * DAY, seconds % DAY, 0
    wrong = (np.isnan(day) | (clock > DAY)) & ~(optional & _mask(pc.equal(texts, "")))
    table.refuse_any(
        wrong[position], field, "is not a time. Write it like 2025-07-15T00:00Z or 2025-07-15T02:00+02:00."
    )
    return Stamps(day[position], clock[position], offset[position], again[position], date_order)


def _date_and_clock(texts: pa.Array) -> tuple[pa.Array, Floats, Floats, Mask]:
    """The pattern is slow, so times that differ only in an ISO date are taken apart once."""
    is_iso = pc.match_substring_regex(texts, r"^\d{4}-\d\d-\d\d[T ]")
    forms = pc.if_else(is_iso, pc.utf8_replace_slice(texts, 0, 10, "1970-01-01"), texts).dictionary_encode()
    parts = pc.extract_regex(pc.replace_substring_regex(forms.dictionary, _RUN_TOGETHER, r"\1T\2\3"), _STAMP)
    dates, form = pc.struct_field(parts, "date").take(forms.indices), forms.indices.to_numpy()
    dates = pc.if_else(pc.and_(is_iso, dates.is_valid()), pc.utf8_slice_codeunits(texts, 0, 10), dates)
    clock, offset, again = _clocks(parts)
    return dates.fill_null(""), clock[form], offset[form], again[form]


def read_clocks(table: Table, field: str) -> Stamps:
    """A column of hours (`7`, `HE07`, `700`) or of times of day."""
    position, texts = _tidied(table, field)
    texts = pc.replace_substring_regex(texts, r"^H[EB]? ?|\.0$", "")
    if table.anywhere((field, "hundreds"), pc.any(pc.match_substring_regex(texts, r"^\d{3,4}$")).as_py()):
        texts = pc.if_else(pc.utf8_is_digit(texts), pc.utf8_lpad(texts, 4, "0"), texts)
    clock, offset, again = _clocks(pc.extract_regex(texts, f"^{_CLOCK}$"))
    table.refuse_any(~(clock <= 25 * HOUR)[position], field, "is not a time of day. Write it like 7, 07:00 or 7:00 PM.")
    return Stamps(np.full(len(position), np.nan), clock[position], offset[position], again[position])


def read_calendar(table: Table) -> Floats:
    """The days of a table with year, month and day in separate columns."""
    parts = pd.DataFrame({name: table.numbers(name) for name in ("year", "month", "day")})
    is_whole = ((parts % 1 == 0) & (parts > 0) & (parts < 3000)).all(axis=1)
    days = _seconds(pd.to_datetime(parts.where(is_whole & (parts["year"] > 1700), axis=0), errors="coerce"))
    table.refuse_any(np.isnan(days), "day", "makes no date with its month and four-digit year. Correct them.")
    return days


def _tidied(table: Table, field: str) -> tuple[np.ndarray, pa.Array]:
    encoded = table.cells[field].dictionary_encode()
    return encoded.indices.to_numpy(), pc.replace_substring_regex(pc.utf8_upper(encoded.dictionary), r"\pZ+", " ")


def _days(
    table: Table, field: str, dates: pa.Array, position: np.ndarray, order: str | None
) -> tuple[Floats, str | None]:
    encoded = dates.dictionary_encode()
    texts = _texts(pc.replace_substring_regex(encoded.dictionary, r"[-/., ]+", "-").to_pylist())
    index = encoded.indices.to_numpy()
    plain = _parsed(texts, _PLAIN_FORMATS)
    unclear = table.findings.gathered((field, "dates"), texts[np.isnan(plain) & (texts != "")])
    if not unclear:
        return plain[index], None
    of_table = _texts(unclear)
    faults = {name: np.isnan(_parsed(of_table, _ORDERS[name])).sum() for name in ([order] if order else _ORDERS)}
    (order, days), *rivals = (
        (name, np.fmax(plain, _parsed(texts, _ORDERS[name]))) for name in faults if faults[name] == min(faults.values())
    )
    for other, theirs in rivals:
        table.refuse_any(
            (np.abs(days - theirs) > 0)[index][position],
            field,
            f"can be read in more than one order. Write it like 2025-07-15, or import it with --date-order {order} "
            f"or --date-order {other}.",
        )
    return days[index], order


def _texts(texts: Iterable[str]) -> np.ndarray:
    return np.array(list(texts), dtype=object)


def _parsed(texts: np.ndarray, formats: tuple[str, ...]) -> Floats:
    """No text fits two of the formats in different ways."""
    days = np.full(len(texts), np.nan)
    for form in formats:
        if (left := np.isnan(days) & (texts != "")).any():
            days[left] = _seconds(pd.to_datetime(texts[left], format=form, errors="coerce"))
    return days


def _seconds(moments: pd.Series | pd.DatetimeIndex) -> Floats:
    return (moments.to_numpy("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def _clocks(parts: pa.StructArray) -> tuple[Floats, Floats, Mask]:
    def figures(name: str) -> Floats:
        return _figures(pc.struct_field(parts, name))

    def says(name: str, *texts: str) -> Mask:
        return _mask(pc.is_in(pc.struct_field(parts, name), pa.array(texts)))

    hour = figures("hour")
    hour = np.where(says("half", "AM", "PM"), np.where(hour > 12, np.inf, hour % 12), hour) + 12 * says("half", "PM")
    clock = hour * HOUR + np.nan_to_num(figures("minute")) * MINUTE + np.nan_to_num(figures("second")).round()
    offset = figures("hours_east") * HOUR + np.nan_to_num(figures("minutes_east")) * MINUTE
    offset = np.where(says("sign", "-"), -offset, offset)
    return clock, np.where(np.isnan(offset) & says("utc", "Z", "UTC", "GMT"), 0, offset), says("again", "*", "X")


def _figures(texts: pa.Array) -> Floats:
    return pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _mask(flags: pa.Array) -> Mask:
    return flags.to_numpy(zero_copy_only=False)
