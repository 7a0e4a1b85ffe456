"""Observations as they are served: a row for each time and variable."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.present import csv_text
from app.present.as_json import dumps
from app.present.series import unit_of
from app.present.stamps import stamps
from app.present.units import Units
from app.weather.arrays import Floats, Ints, Mask

_COLUMNS = ("valid_time", "variable", "value", "unit", "available_time", "mark")
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Observed:
    """Of one variable."""

    valid_time: Ints
    value: Floats
    mark: NDArray[np.object_]  # each a name, or None
    available_time: Ints | None = None  # only a reading as it was reported has one
    coverage: Floats | None = None  # in a zone, the share of the weight that has a value

    def __getitem__(self, kept: Mask) -> "Observed":
        return Observed(*(None if each is None else each[kept] for each in vars(self).values()))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Observations:
    variables: Mapping[str, Observed]
    units: Units
    timezone: str
    of_zone: bool

    @property
    def columns(self) -> Sequence[str]:
        return (*_COLUMNS, "coverage") if self.of_zone else _COLUMNS

    def batches(self) -> Iterator[list[tuple[Any, ...]]]:
        """Rows in order of time and then of variable. Only one batch is text at any time."""
        names = sorted(self.variables)
        if not names:
            return
        parts = [self.variables[name] for name in names]
        units = [self._unit(name) for name in names]
        valid_time = np.concatenate([each.valid_time for each in parts])
        variable = np.repeat(np.arange(len(names)), [len(each.value) for each in parts])
        value = np.concatenate([self._converted(name) for name in names])
        mark = np.concatenate([each.mark for each in parts])
        available, coverage = (
            None if (arrays := [getattr(each, field) for each in parts])[0] is None else np.concatenate(arrays)
            for field in ("available_time", "coverage")
        )
        order = valid_time.argsort(kind="stable")
        for rows in np.split(order, range(_ROWS_AT_ONCE, len(order), _ROWS_AT_ONCE)):
            columns = [
                stamps(valid_time[rows], self.timezone),
                np.take(names, variable[rows]).tolist(),
                value[rows].tolist(),
                np.take(np.array(units, object), variable[rows]).tolist(),
                [None] * len(rows) if available is None else stamps(available[rows], self.timezone),
                mark[rows].tolist(),
                *([] if coverage is None else [coverage[rows].tolist()]),
            ]
            yield list(zip(*columns, strict=True))

    def as_json(self) -> bytes:
        chunks = (dumps([dict(zip(self.columns, row, strict=True)) for row in rows]) for rows in self.batches())
        return b"[%b]" % b",".join(chunk[1:-1] for chunk in chunks)

    def as_csv(self) -> bytes:
        return b"".join([csv_text.lines([self.columns]), *map(csv_text.lines, self.batches())])

    def _unit(self, name: str) -> str | None:
        """A column of the user's own has none, and is not converted."""
        try:
            return unit_of(name, self.units).name
        except KeyError:
            return None

    def _converted(self, name: str) -> Floats:
        distinct, position = np.unique(self.variables[name].value, return_inverse=True)
        # By way of the shortest decimal form: 22.4, not 22.399999618.
        values: Floats = distinct.astype(str).astype(np.float64)
        if self._unit(name) and (unit := unit_of(name, self.units)).factor != 1:
            values = unit.served(values).round(unit.decimals)
        return values[position] + 0
