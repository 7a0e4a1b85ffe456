"""Which column holds which field, and in what unit: by the user's word, by a known layout, or by its heading."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from app.errors import InvalidInput
from app.ingest.files.options import ImportOptions
from app.ingest.table import FIELD_NAME, Table
from app.ingest.tables.headings import meaning_of, remark_in, slug
from app.ingest.tables.layouts import Layout, layout_of
from app.ingest.tables.numbers import unambiguous
from app.ingest.tables.units import Unit, find_unit, is_unit, kind_of, units_named, units_of
from app.weather.arrays import Floats

_ROW_COUNTERS = ("index", "index_level_0", "unnamed_0", "record")
_QUALIFIERS = ("unit", "units", "variable", "parameter")  # to pass over these would change what the values mean
_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_WORDS: dict[str, Mapping[str, float | None]] = {
    "wind_speed": {"calm": 0},
    "wind_direction": {point: 22.5 * number for number, point in enumerate(_POINTS.split())}
    | {"north": 0, "east": 90, "south": 180, "west": 270}
    | dict.fromkeys(("calm", "vrb", "variable")),
    "precipitation": {"t": 0, "trace": 0},
}
_OFTEN_IN_OTHER_UNITS = ("temperature", "dew_point", "temperature_max", "temperature_min", "wind_speed")
_STANDARD_HEIGHTS = {f"{kind}_2m": kind for kind in ("temperature", "dew_point", "relative_humidity")} | {
    f"{kind}_10m": kind for kind in ("wind_speed", "wind_direction", "wind_u", "wind_v")
}


@dataclass
class Fields:
    """A table whose columns go by the names of fields, and an account of how it is being read."""

    table: Table
    options: ImportOptions
    layout: Layout | None
    remarks: dict[str, str] = field(default_factory=dict)  # the unit or zone that the file states for a field
    words: dict[str, Mapping[str, float | None]] = field(default_factory=dict)
    seconds_powers: dict[str, int] = field(default_factory=dict)  # of the units that have been found
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __contains__(self, name: str) -> bool:
        return name in self.table.cells

    def note(self, name: str, *details: str) -> None:
        self.notes.append(f"{name}: {', '.join(filter(None, details))}")

    def column(self, name: str) -> str:
        return f"column {self.table.headings[name]!r}"

    def warn(self, text: str) -> None:
        self.warnings.append(f"{self.table.origin}: {text}")

    def value_names(self, keys: Collection[str]) -> list[str]:
        """The fields beside the keys that hold numbers."""
        names = []
        for name in (name for name in self.table.cells if name not in keys):
            heading = self.table.headings[name]
            is_wanted = bool(units_of(name)) or name in self.options.columns
            if is_wanted or (FIELD_NAME.fullmatch(name) and not self.table.is_wording(name)):
                names.append(name)
            elif name.rpartition("_")[2] in _QUALIFIERS:
                raise InvalidInput(
                    f"{self.table.origin}: the column {heading!r} is not read. Give each variable a column of its own "
                    f"with the unit in its heading, or state the unit with --unit and add --ignore {heading!r}."
                )
            elif self._bears_on_the_time(name):
                raise InvalidInput(
                    f"{self.table.origin}: the column {heading!r} changes what the times mean, but is not read. Write "
                    f"it into the times, like 2025-07-15T14:00+02:00, or add --ignore {heading!r} if they are right."
                )
            else:
                why = "holds no numbers" if FIELD_NAME.fullmatch(name) else "has no name that a field can have"
                self.warn(f"the column {heading[:60]!r} {why}, and is left out. See --column and --ignore.")
        if not names:
            self.table.require("temperature", remedy="It has no field with values. Add one")
        return sorted(names)

    def _bears_on_the_time(self, name: str) -> bool:
        words = {text.lower().replace(".", "") for text in self.table.distinct(name)[1]} - {""}
        overruled_zone = name == "timezone" and self.options.timezone is not None
        are_halves = self.table.findings.gathered((name, "halves of the day"), {each in ("am", "pm") for each in words})
        return overruled_zone or are_halves == {True}

    def numbers(self, name: str) -> Floats:
        """As they are written, in the file's unit."""
        missing = (*self.options.missing, *(self.layout.missing if self.layout else ()))
        words = {**_WORDS.get(kind_of(name), {}), **self.words.get(name, {})}
        return self.table.numbers(name, words | dict.fromkeys(text.strip().lower() for text in missing))

    def unit(self, name: str, values: Floats) -> Unit | None:
        """What to convert from; None for values that are taken as they are."""
        known, heading = units_of(name), self.table.headings[name]
        if not known:
            self.note(name, self.column(name), "kept as it is")
            if slug(heading) != heading.lower() and is_unit(remark_in(heading, name)):
                self.warn(f"{heading!r} is kept unconverted as {name}. If it is to be forecast, see --column.")
            return None
        if not (text := self.options.units.get(name) or self.remarks.get(name)):
            self.note(name, self.column(name), f"taken to be in {known[0].name}")
            if kind_of(name) in _OFTEN_IN_OTHER_UNITS:
                self._doubt_unit(name, known[0])
            # A spreadsheet shows 0.85 as 85%.
            if kind_of(name) == "relative_humidity" and self._are_fractions(name, values):
                self.table.refuse_any(
                    (values > 0) & (values < 1),
                    name,
                    f"looks like a fraction, as do the rest. Write percentages, or give --unit {name}=fraction.",
                )
            return None
        if not (unit := find_unit(name, text)):
            raise InvalidInput(
                f"{self.table.origin}: {text[:60]!r} in the column {heading[:60]!r} is not a known unit of {name}. "
                f"Correct it, or give --unit {name}=UNIT with one of {', '.join(each.name for each in known)}."
            )
        self.note(name, self.column(name), f"in {unit.name}", f"converted to {known[0].name}" * (unit != known[0]))
        self.seconds_powers[name] = unit.seconds_power
        return unit

    def _are_fractions(self, name: str, values: Floats) -> bool:
        anywhere = self.table.anywhere
        return not anywhere((name, "over 1"), (values > 1).any()) and anywhere((name, "over 0.1"), (values > 0.1).any())

    def _doubt_unit(self, name: str, assumed: Unit) -> None:
        heading = self.table.headings[name]
        if others := [unit for unit in units_named(name, self.table.title) if unit != assumed]:
            raise InvalidInput(
                f"{self.table.origin}: the column {heading[:60]!r} states no unit, and the title mentions "
                f"{others[0].name}. Put its unit in its heading, or give it, as in --unit {name}={others[0].name}."
            )
        if slug(heading) != name:
            self.warn(f"{heading!r} states no unit, and is taken to be in {assumed.name}. See --unit.")


def find_fields(table: Table, options: ImportOptions) -> Fields:
    layout = layout_of(table.headings.values())
    ignored = {*map(slug, options.ignore), *_ROW_COUNTERS}
    free = [key for key in table.cells if key.partition("#")[0] not in ignored]
    fields = Fields(table, options, layout)
    keys = _named_by_user(fields)
    free = [key for key in free if key not in keys.values()]
    keys = (_named_by_layout(fields, layout, free, keys) if layout else _named_by_heading(fields, free, keys)) | keys
    _settle_names(fields, keys)
    fields.left_out = [heading for key, heading in table.headings.items() if key not in keys.values()]
    cells = {name: _without_erroneous(table, key, layout) for name, key in keys.items()}
    for name in cells.keys() & {"latitude", "longitude"}:  # no position runs into thousands
        cells[name] = unambiguous(cells[name])
    fields.table = replace(
        table,
        cells=cells,
        headings={name: table.headings[key] for name, key in keys.items()},
        decimal=options.decimal,
    )
    return fields


def _named_by_user(fields: Fields) -> dict[str, str]:
    table, keys = fields.table, {}
    for name, heading in fields.options.columns.items():
        matches = [key for key, text in table.headings.items() if text == heading] or [
            key for key, text in table.headings.items() if slug(heading) in (slug(text), slug(text.split("(")[0]))
        ]
        if len(matches) > 1:
            raise _claimed_twice(table, name, matches)
        for key in matches:
            keys[name] = key
            own = fields.layout.columns.get(key) if fields.layout else None
            fields.remarks[name] = own.unit if own else remark_in(table.headings[key], name) or table.units[key]
            fields.words[name] = (own and own.words) or {}
    return keys


def _named_by_layout(fields: Fields, layout: Layout, free: list[str], taken: Mapping[str, str]) -> dict[str, str]:
    keys: dict[str, str] = {}
    for key, column in layout.columns.items():
        if key in free and column.field not in keys and column.field not in taken:
            keys[column.field] = key
            fields.remarks[column.field], fields.words[column.field] = column.unit, column.words or {}
    return keys


def _named_by_heading(fields: Fields, free: list[str], taken: Mapping[str, str]) -> dict[str, str]:
    """A column that names no field, or one that a better-named column has, goes by its own name."""
    table, keys = fields.table, {}
    meanings = {key: meaning_of(table.headings[key]) for key in free}
    claims = defaultdict(list)
    for key, meaning in meanings.items():
        claims[meaning.field if meaning else key.partition("#")[0] or key].append(key)
    for name, rivals in claims.items():
        best = [key for key in rivals if key.partition("#")[0] == name] or rivals
        if name not in taken:
            if len(best) > 1 and (meanings[best[0]] or not all(map(table.is_wording, best))):
                raise _claimed_twice(table, name, best)
            keys[name], meaning = best[0], meanings[best[0]]
            fields.remarks[name] = (meaning and meaning.remark) or table.units[best[0]]
        keys |= {key: key for key in rivals if key != keys.get(name) and key.partition("#")[0] != name}
    return keys


def _settle_names(fields: Fields, keys: dict[str, str]) -> None:
    """Names whose meaning depends on the other columns: `temperature_2m` is `temperature` unless that is there too."""
    for name, meant in (_STANDARD_HEIGHTS | ({"min": "minute"} if "hour" in keys else {})).items():
        if name in keys and meant not in keys and name not in fields.options.columns:
            keys[meant] = keys.pop(name)
            fields.remarks[meant] = fields.options.units.get(name) or fields.remarks.get(name, "")


def _claimed_twice(table: Table, name: str, keys: list[str]) -> InvalidInput:
    headings = " and ".join(repr(table.headings[key][:60]) for key in keys[:5])
    return InvalidInput(
        f"{table.origin} has the field {name} {len(keys)} times: {headings}. "
        f"Keep one, rename the others, or choose with --column {name}=HEADING."
    )


def _without_erroneous(table: Table, key: str, layout: Layout | None) -> pa.Array:
    quality = table.cells.get(f"{key}_quality")
    if quality is None or not (layout and layout.erroneous):
        return table.cells[key]
    return pc.if_else(pc.is_in(quality, pa.array(layout.erroneous)), "", table.cells[key])
