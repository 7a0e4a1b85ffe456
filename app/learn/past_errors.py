"""What a model keeps of the errors that it made out of sample, to tell how errors move together."""

from dataclasses import dataclass

import numpy as np

from app.learn.cases import Cases
from app.learn.persistence import SPANS, fit_persistence, span_of
from app.weather.arrays import Floats, Ints
from app.weather.times import DAY, HOUR
from app.weather.variables import describe

KEPT_DAYS = 365
UNITS = 8  # to a standard deviation; rounding to these takes a thousandth off a correlation
_CLIPPED_FROM = 4  # standard deviations


@dataclass(frozen=True)
class PastErrors:
    """A few kilobytes, and all that a zone needs of a member's model."""

    persistence: Ints  # within one forecast
    first_slot: int  # slots count from 1970, so they line up between sites
    dated: Ints  # [span, slot]: one error in UNITS, or zero for none


def slot_seconds(variable: str) -> int:
    return DAY if describe(variable).daily else 3 * HOUR


def past_errors(cases: Cases, miss: Floats) -> PastErrors:
    kept = np.flatnonzero(cases.valid_time > cases.valid_time.max() - KEPT_DAYS * DAY)
    issue_time, valid_time, lead = cases.issue_time[kept], cases.valid_time[kept], cases.lead[kept]
    span = span_of(lead)
    standard = _standardised(miss[kept] / np.maximum(cases.prior_scale[kept], 1e-6), span)

    width = slot_seconds(cases.variable)
    slot = (valid_time + width // 2) // width
    # Each slot takes the case nearest its middle, and of those the last issued, so that sites mostly take the same.
    cell = span * (np.ptp(slot) + 1) + slot - slot.min()
    order = np.lexsort((-issue_time, np.abs(valid_time - slot * width), cell))
    taken = order[np.diff(cell[order], prepend=-1) > 0]
    dated = np.zeros((SPANS, np.ptp(slot) + 1), dtype=np.int8)
    dated.flat[cell[taken]] = np.copysign(np.maximum(np.rint(np.abs(standard[taken]) * UNITS), 1), standard[taken])
    return PastErrors(fit_persistence(issue_time, lead, standard), int(slot.min()), dated)


def _standardised(miss: Floats, span: Ints) -> Floats:
    size = np.sqrt(np.bincount(span, miss**2) / np.maximum(np.bincount(span), 1))
    return np.clip(miss / np.maximum(size[span], 1e-6), -_CLIPPED_FROM, _CLIPPED_FROM)
