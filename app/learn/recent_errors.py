"""The blend's errors before the issue time, summed up. An error is the observation minus the blend."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from app.weather.arrays import Floats, Ints, Mask, filled, ratio, zeroed

USUAL_HALF_LIFE_DAYS = 14.0
_TRUST_AFTER_DAYS = 1.0  # an average of this many days is believed half way


@lru_cache
def decay(steps: int, half_life_steps: float) -> Floats:
    """Weights for a series that ends now."""
    weights = (0.5 ** (np.arange(steps)[::-1] / half_life_steps)).astype(np.float32)
    weights.flags.writeable = False
    return weights


def latest(values: Floats) -> tuple[Floats, Ints]:
    """The last known value of each row, and how many steps it lies before the last step."""
    age = np.argmax(~np.isnan(values[:, ::-1]), axis=1)
    return values[np.arange(len(values)), -1 - age], age


@dataclass(frozen=True)
class RecentErrors:
    """Each summary is a departure from a slower one, so it falls to zero as its observations grow old."""

    errors: Floats  # [issue, past step]
    steps_per_day: int

    @cached_property
    def known(self) -> Mask:
        return ~np.isnan(self.errors)

    @cached_property
    def _count(self) -> Floats:
        return self.known.astype(np.float32)

    @cached_property
    def _zeroed(self) -> Floats:
        return zeroed(self.errors, ~self.known)

    def _by_day(self, values: Floats) -> Floats:
        return values.reshape(len(values), -1, self.steps_per_day)

    def _sum(self, values: Floats, half_life_days: float) -> Floats:
        return np.einsum("is,s->i", values, decay(values.shape[1], half_life_days * self.steps_per_day))

    def _sum_by_time_of_day(self, values: Floats, half_life_days: float) -> Floats:
        days = self._by_day(values)
        total = np.einsum("idh,d->ih", days, decay(days.shape[1], half_life_days))
        if self.steps_per_day == 1:
            return total
        round_the_clock = np.concatenate([total[:, -1:], total, total[:, :1]], axis=1)
        return total + (round_the_clock[:, :-2] + round_the_clock[:, 2:]) / 2

    @cached_property
    def days(self) -> Floats:
        """[issue]: the number of days with an observation."""
        return self._by_day(self._count).any(axis=2).sum(axis=1, dtype=np.float32)

    @cached_property
    def mean(self) -> Floats:
        """[issue]: the decaying average; missing without any observation."""
        return ratio(self._sum(self._zeroed, USUAL_HALF_LIFE_DAYS), self._sum(self._count, USUAL_HALF_LIFE_DAYS))

    @cached_property
    def daily_cycle(self) -> Floats:
        """[issue, step of the day]: how each time of day usually departs from the mean. Step 0 is the next step."""
        departure = (self._zeroed - filled(self.mean)[:, None]) * self._count
        total, count = (self._sum_by_time_of_day(each, USUAL_HALF_LIFE_DAYS) for each in (departure, self._count))
        return total / (count + 2 * _TRUST_AFTER_DAYS)

    @property
    def cycle(self) -> Floats:
        """[issue, step of the day]: the average at each time of day."""
        return self.mean[:, None] + self.daily_cycle

    @cached_property
    def trusted_mean(self) -> Floats:
        """[issue]: the decaying average, held back while there is little evidence."""
        return self.mean * self.days / (self.days + _TRUST_AFTER_DAYS)

    @cached_property
    def usual(self) -> Floats:
        """[issue, step of the day]: the error to expect."""
        return self.trusted_mean[:, None] + self.daily_cycle

    @cached_property
    def surprises(self) -> Floats:
        """[issue, past step]: each error less the usual one, cut back where it looks like a faulty reading."""
        surprise = (self._by_day(self.errors) - self.cycle[:, None]).reshape(self.errors.shape)
        size = ratio(filled(np.abs(surprise)).sum(axis=1), self._count.sum(axis=1))[:, None]
        return np.clip(surprise, -5 * size, 5 * size)

    @cached_property
    def _zeroed_surprises(self) -> Floats:
        return filled(self.surprises)

    def surprise(self, half_life_days: float) -> Floats:
        """[issue]: the decaying average of the surprises."""
        usual_count = self._count.mean(axis=1) * half_life_days * self.steps_per_day / 4
        return ratio(
            self._sum(self._zeroed_surprises, half_life_days), self._sum(self._count, half_life_days) + usual_count
        )

    def surprise_by_time_of_day(self, half_life_days: float) -> Floats:
        """[issue, step of the day]"""
        count = self._sum_by_time_of_day(self._count, half_life_days)
        return self._sum_by_time_of_day(self._zeroed_surprises, half_life_days) / (count + 0.5)

    def miss(self, half_life_days: float) -> Floats:
        """[issue]: the usual size of a surprise."""
        size = np.abs(self._zeroed_surprises)
        return ratio(self._sum(size, half_life_days), self._sum(self._count, half_life_days))

    def miss_by_time_of_day(self) -> Floats:
        """[issue, step of the day]"""
        size = np.abs(self._zeroed_surprises)
        return ratio(*(self._sum_by_time_of_day(each, USUAL_HALF_LIFE_DAYS) for each in (size, self._count)))

    def correction_has_failed(self) -> Mask:
        """[issue]: whether, over a week or more, correcting each day by the days before it did harm."""
        errors, count = self._by_day(self._zeroed), self._by_day(self._count)
        age = np.arange(errors.shape[1])[:, None] - np.arange(errors.shape[1])
        earlier = np.where(age > 0, 0.5 ** (age / USUAL_HALF_LIFE_DAYS), 0).astype(np.float32)
        correction = (earlier @ errors) / (earlier @ count + 2 * _TRUST_AFTER_DAYS)
        corrected, uncorrected = (((errors - each) ** 2 * count).sum(axis=(1, 2)) for each in (correction, 0))
        return (self.days >= 7) & (corrected > uncorrected)
