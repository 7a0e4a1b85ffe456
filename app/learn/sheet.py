"""Several variables of one forecast, stacked, since NumPy takes hardly longer for all of them than for one."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from app.learn.prediction import Prediction
from app.weather.arrays import Floats, Ints

NUMBERS = ("value", "raw", "scale")
BY_VARIABLE = ("reasons", "quantiles", "tier", "observed_extreme", "persistence")


@dataclass(slots=True)
class Sheet:
    """The variables share their steps. Each array of `BY_VARIABLE` is a `Prediction`'s, with a row for each."""

    names: tuple[str, ...]
    valid_time: Ints  # [step]
    numbers: Floats  # [one of NUMBERS, variable, step]
    reasons: Ints
    quantiles: Floats
    tier: Ints
    observed_extreme: Floats
    persistence: Ints

    @classmethod
    def of(cls, predictions: Sequence[Prediction]) -> "Sheet":
        numbers = np.array([[getattr(each, part)[0] for each in predictions] for part in NUMBERS])
        others: list[Any] = [np.concatenate([getattr(each, part) for each in predictions]) for part in BY_VARIABLE]
        return cls(tuple(each.variable for each in predictions), predictions[0].valid_time[0], numbers, *others)

    def prediction(self, row: int, issue_time: int, contributions: dict[str, Floats]) -> Prediction:
        rows = slice(row, row + 1)
        arrays: dict[str, Any] = dict(zip(NUMBERS, self.numbers[:, rows], strict=True))
        arrays |= {part: getattr(self, part)[rows] for part in BY_VARIABLE}
        times = {"issue_time": np.array([issue_time]), "valid_time": self.valid_time[None]}
        return Prediction(self.names[row], contributions=contributions, **times, **arrays)

    def last_with_value(self, first_rows: int | None = None) -> int:
        """The last valid_time at which any variable has a value; zero if there is none."""
        if (final := self.numbers.item(0, 0, -1)) == final:  # most forecasts reach their last step
            return self.valid_time.item(-1)
        return int(self.valid_time[~np.isnan(self.numbers[0, :first_rows]).all(axis=0)].max(initial=0))


class PackedPredictions(Mapping[str, Prediction]):
    """Those that can be stacked before they are unpacked."""

    @abstractmethod
    def sheet(self, names: Sequence[str]) -> Sheet: ...


def sheet_of(predictions: Mapping[str, Prediction], names: Sequence[str]) -> Sheet:
    if isinstance(predictions, PackedPredictions):
        return predictions.sheet(names)
    return Sheet.of([predictions[name] for name in names])
