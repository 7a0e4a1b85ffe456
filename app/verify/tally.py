"""Scores as sums, so that any number of sites can be added up without keeping their cases."""

from dataclasses import dataclass, fields

import numpy as np

from app.verify.gains import Gain, gain
from app.verify.pairs import Pairs, Served
from app.verify.rivals import Rival
from app.verify.scores import correlation, critical_error_rate, errors, mse_split
from app.weather.arrays import Floats, Ints, ratio
from app.weather.variables import Variable


@dataclass(frozen=True)
class Scores:
    """None where a score does not apply, or has no case."""

    bias: float | None
    mae: float | None
    rmse: float | None
    correlation: float | None
    critical_error_rate: float | None
    daily_max_rmse: float | None
    daily_min_rmse: float | None
    mse_bias: float | None
    mse_distribution: float | None
    mse_sequence: float | None
    crps: float | None
    cover: float | None
    flagged_share: float | None
    flagged_rmse: float | None
    unflagged_rmse: float | None


@dataclass(frozen=True)
class Comparison:
    """A rival and each of our methods, on the very same cases."""

    rival: str
    kind: str
    cases: int
    days: int
    theirs: Scores
    ours: dict[str, Scores]
    gains: dict[str, Gain | None]


_SCORES = [field.name for field in fields(Scores)]
# The power of the variable's unit in each score's total.
_POWERS = np.array([2 if "mse" in name else int(name in ("bias", "mae", "crps")) for name in _SCORES])


@dataclass(frozen=True)
class Tally:
    """The forecasters are the rival, and then each method."""

    cases: int
    sums: Floats  # [forecaster, score, (total, count)]; for an RMSE, the total of the squares
    days: Ints
    squares: Floats  # [forecaster, day]

    def __add__(self, other: "Tally") -> "Tally":
        days = np.union1d(self.days, other.days)
        squares = np.zeros((len(self.squares), len(days)))
        for each in (self, other):
            squares[:, np.searchsorted(days, each.days)] += each.squares
        return Tally(self.cases + other.cases, self.sums + other.sums, days, squares)

    def comparison(self, rival: Rival, methods: list[str], factor: float) -> Comparison:
        """`factor` brings an error into the unit that is wanted."""
        means = ratio(self.sums[..., 0] * factor**_POWERS, self.sums[..., 1])
        np.sqrt(means, out=means, where=[name.endswith("rmse") for name in _SCORES])
        theirs, *ours = (
            Scores(*(None if np.isnan(each) else round(each, 4) for each in row)) for row in means.tolist()
        )
        return Comparison(
            rival=rival.name,
            kind=rival.kind,
            cases=self.cases,
            days=len(self.days),
            theirs=theirs,
            ours=dict(zip(methods, ours, strict=True)),
            gains={name: gain(own, self.squares[0]) for name, own in zip(methods, self.squares[1:], strict=True)},
        )


def tally(pairs: Pairs, rival: Rival, rows: Ints, extreme_errors: Floats) -> Tally:
    """`extreme_errors` is [forecaster, (maximum, minimum), day]."""
    observed, day = pairs.observed[rows], pairs.local_hour[rows] // 24
    served = [each[rows] for each in pairs.ours.values()]
    values = [pairs.rivals[rival][rows], *(each.value for each in served)]
    first_day = day.min()
    day -= first_day
    days = np.flatnonzero(np.bincount(day))
    sums, squares = np.zeros((len(values), len(_SCORES), 2)), np.zeros((len(values), len(days)))
    for index, (value, own) in enumerate(zip(values, [None, *served], strict=True)):
        error = errors(value, observed, circular=pairs.variable.kind == "wind_direction")
        squares[index] = np.bincount(day, error * error)[days]
        found = {
            name: (mean * len(rows), len(rows)) for name, mean in _means(pairs.variable, value, observed, error, own)
        }
        subsets = dict(zip(("daily_max_rmse", "daily_min_rmse"), extreme_errors[index], strict=True))
        if own:
            subsets |= {"flagged_rmse": error[own.flagged], "unflagged_rmse": error[~own.flagged]}
        found |= {name: (float(np.square(some).sum()), len(some)) for name, some in subsets.items()}
        for name, (total, count) in found.items():
            if not np.isnan(total):
                sums[index, _SCORES.index(name)] = total, count
    return Tally(len(rows), sums, days + first_day, squares)


def _means(
    variable: Variable, value: Floats, observed: Floats, error: Floats, own: Served | None
) -> list[tuple[str, float]]:
    mae = np.abs(error).mean()
    # The CRPS of a single value is its absolute error.
    means = {"bias": error.mean(), "mae": mae, "rmse": np.square(error).mean(), "crps": mae}
    if variable.kind != "wind_direction":  # which has no order to sort or correlate by
        means["correlation"] = correlation(value, observed)
        means["mse_bias"], means["mse_distribution"], means["mse_sequence"] = mse_split(value, observed)
    if variable.unit == "degC":
        means["critical_error_rate"] = critical_error_rate(error)
    if own:
        means |= {"crps": own.crps.mean(), "cover": own.covered.mean(), "flagged_share": own.flagged.mean()}
    return [(name, float(mean)) for name, mean in means.items()]
