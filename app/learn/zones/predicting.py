"""One variable of a zone: the mean of its members' predictions, with a range and flags of its own."""

import numpy as np
from scipy.special import ndtri

from app.learn.flags import Reason
from app.learn.past_errors import PastErrors
from app.learn.persistence import SPAN_SHARES, USUAL_PERSISTENCE
from app.learn.prediction import Prediction
from app.learn.ranges import LEVELS
from app.learn.tier import Tier
from app.learn.zones.correlation import mean_correlation
from app.learn.zones.means import Mean, shifted
from app.weather.arrays import Floats, Ints, filled, missing
from app.weather.site import Site
from app.weather.variables import describe

_RAW = ":raw"  # among the causes, none of which has a colon
_FLAGGED_FROM = 1 / 3  # of the weight
_LEVEL_WIDTHS = np.diff(np.r_[0, (LEVELS[1:] + LEVELS[:-1]) / 2, 1])


def _deviation(quantiles: Floats) -> Floats:
    """The root mean square of errors with these quantiles."""
    return np.maximum(np.sqrt(quantiles**2 @ _LEVEL_WIDTHS), 1e-6)


_NORMAL = ndtri(LEVELS) / _deviation(ndtri(LEVELS))


class Gathered:
    """Each member leaves only what the range and the flags need, so a large zone holds no forecast for long."""

    def __init__(self, variable: str, mean: Mean) -> None:
        self.variable, self.mean = variable, mean
        members = len(mean.shares)
        self._scale, self._reasons = missing(2, *mean.shares.shape)
        self._quantiles = np.zeros((members, len(LEVELS)))
        self._persistence = np.zeros((members, *USUAL_PERSISTENCE.shape))
        self._tier = np.zeros(members, dtype=np.uint8)
        self._extreme = missing(members)
        self._errors: dict[str, PastErrors] = {}
        self._sites: dict[int, Site] = {}

    def add(self, member: int, site: Site, steps_behind: int, one: Prediction, errors: PastErrors | None) -> None:
        causes = {cause: values[0] for cause, values in one.contributions.items()}
        self.mean.add(member, steps_behind, one.value[0], {_RAW: one.raw[0], **causes})
        self._scale[member], self._reasons[member] = shifted(np.concatenate([one.scale, one.reasons]), steps_behind)
        self._quantiles[member], self._persistence[member] = one.quantiles[0], one.persistence[0]
        self._tier[member], self._sites[member] = one.tier[0], site
        self._extreme[member] = np.nan if steps_behind else one.observed_extreme[0]
        if errors:
            self._errors[site.id] = errors

    def prediction(self, issue_time: int) -> Prediction:
        """Before physical limits."""
        mean, parts = self.mean, self.mean.parts()
        overall = filled(mean.weights).sum(axis=1) / mean.served.sum()
        # A member that has no reading yet today sets no bound, so the mean has none.
        extreme = np.where(mean.weights[:, 0] == 0, 0, mean.weights[:, 0] * self._extreme).sum()
        tier = np.searchsorted(np.bincount(self._tier, overall, len(Tier)).cumsum(), 0.499)
        scale, quantiles = self._range(overall)
        return Prediction(
            variable=self.variable,
            issue_time=np.array([issue_time]),
            tier=np.array([tier], dtype=np.uint8),
            quantiles=quantiles[None].astype(np.float32),
            observed_extreme=np.array([extreme], dtype=np.float32),
            valid_time=mean.valid_time[None],
            raw=parts.pop(_RAW)[None],
            value=mean.value[None],
            scale=scale[None].astype(np.float32),
            reasons=self._flags()[None],
            contributions={cause: values[None] for cause, values in parts.items()},
            persistence=np.rint(np.tensordot(overall, self._persistence, 1)).astype(np.uint8)[None],
        )

    def _range(self, overall: Floats) -> tuple[Floats, Floats]:
        deviation = _deviation(self._quantiles)
        sizes = filled(self.mean.weights * self._scale) * deviation[:, None]
        apart, together = (sizes**2).sum(axis=0), sizes.sum(axis=0) ** 2
        variance = apart + self._correlation(sizes) * (together - apart)
        # The more the members' errors cancel, the nearer to normal is what they leave.
        alike = variance.sum() / max(together.sum(), 1e-12)
        shape = alike * (overall @ (self._quantiles / deviation[:, None])) + (1 - alike) * _NORMAL
        usual = overall @ deviation  # keeps the scale on the members' own terms
        return np.sqrt(variance + self._variance_of_standing_in()) / usual, shape * usual

    def _correlation(self, sizes: Floats) -> Floats:
        steps = np.arange(sizes.shape[1])
        hour = np.minimum(steps * 24 + 11, len(SPAN_SHARES) - 1) if describe(self.variable).daily else steps
        by_span = (sizes[list(self._sites)] @ SPAN_SHARES[hour]).T
        return SPAN_SHARES[hour] @ mean_correlation(self.variable, by_span, list(self._sites.values()), self._errors)

    def _variance_of_standing_in(self) -> Floats:
        """A member that is missing may differ from the others as much as they do from each other."""
        mean = self.mean
        absent, concentration = mean.shares * mean.lacking, (mean.weights**2).sum(axis=0)
        between = mean.of((mean.values - mean.value) ** 2) / np.maximum(1 - concentration, 1e-3)
        return between * ((absent**2).sum(axis=0) + absent.sum(axis=0) ** 2 * concentration)

    def _flags(self) -> Ints:
        reasons = filled(self._reasons).astype(np.uint8)
        weights = filled(self.mean.weights)
        flagged = (weights * (reasons > 0)).sum(axis=0) >= _FLAGGED_FROM - 1e-6
        bits = np.array(list(Reason), dtype=np.uint8)
        shares = np.array([(weights * (reasons & bit > 0)).sum(axis=0) for bit in bits])
        named = flagged & (shares >= shares.max(axis=0) / 2)
        return (bits @ named | self.mean.lacking.any(axis=0) * Reason.member_missing).astype(np.uint8)
