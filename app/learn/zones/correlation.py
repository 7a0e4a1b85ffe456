"""How the errors of a zone's members move together.

A weighted sum's variance needs only the weighted mean of the correlation over all pairs of members. That follows from
the sum's own past, so no pair is ever looked at alone and the work grows with the members, not with their square.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from app.learn.past_errors import KEPT_DAYS, UNITS, PastErrors, slot_seconds
from app.learn.persistence import SPANS
from app.weather.arrays import Floats, Ints
from app.weather.site import Site
from app.weather.times import DAY

_EARTH_RADIUS_KM = 6371
# By span of lead. The first hours' errors are local; later ones come from misplaced weather systems.
_REGIONAL = np.array([0.45, 0.5, 0.55, 0.6])
_REACH_KM = np.array([100, 150, 200, 400])
_LOCAL, _LOCAL_REACH_KM = 0.3, 40  # neighbours also share their grid boxes and their clouds
_FAR_APART = 0.05
_DISTANCE_COUNTS_AS_DAYS = 10
_MOST_LOCATED = 200  # members; a sample of them gives the mean over pairs well enough


def mean_correlation(variable: str, sizes: Floats, sites: Sequence[Site], errors: Mapping[str, PastErrors]) -> Floats:
    """[span]. `sizes` [span, site] is each site's weight times the usual size of its error."""
    guess = _by_distance(sizes, sites)
    known = [index for index, site in enumerate(sites) if site.id in errors]
    if len(known) < 2:
        return guess
    slots_a_day = DAY // slot_seconds(variable)
    dated = _lined_up([errors[sites[index].id] for index in known], KEPT_DAYS * slots_a_day)
    products, overlap = np.transpose([_past_pairs(*each) for each in zip(sizes[:, known], dated, strict=True)])
    known_pairs = _pairs(sizes[:, known])
    days = overlap / np.maximum(known_pairs, 1e-12) / slots_a_day
    trust = days / (days + _DISTANCE_COUNTS_AS_DAYS) * known_pairs / np.maximum(_pairs(sizes), 1e-12)
    known_guess = guess if len(known) == len(sites) else _by_distance(sizes[:, known], [sites[each] for each in known])
    return np.clip(guess + trust * (products / np.maximum(overlap, 1e-12) - known_guess), 0, 1)


def _pairs(sizes: Floats) -> Floats:
    """The sum of the products of every two that differ, along the last axis."""
    return sizes.sum(axis=-1) ** 2 - (sizes**2).sum(axis=-1)


def _lined_up(errors: Sequence[PastErrors], slots: int) -> Ints:
    """[span, site, slot] over the latest slots that any site has."""
    start = max(each.first_slot + each.dated.shape[1] for each in errors) - slots
    table = np.zeros((SPANS, len(errors), slots), dtype=np.int8)
    for site, each in enumerate(errors):
        kept = each.dated[:, max(start - each.first_slot, 0) :]
        table[:, site, max(each.first_slot - start, 0) :][:, : kept.shape[1]] = kept
    return table


def _past_pairs(sizes: Floats, dated: Ints) -> tuple[float, float]:
    """Over all slots and all pairs with an error in them: the weighted products of the errors, and the weights."""
    sizes, errors, known = sizes.astype(np.float32), dated / np.float32(UNITS), (dated != 0).astype(np.float32)
    products = ((sizes @ errors) ** 2).sum() - sizes**2 @ np.einsum("ij,ij->i", errors, errors)
    overlap = ((sizes @ known) ** 2).sum() - sizes**2 @ known.sum(axis=1)
    return float(products), max(float(overlap), 0)


def _by_distance(sizes: Floats, sites: Sequence[Site]) -> Floats:
    stride = -(-len(sites) // _MOST_LOCATED)
    sizes, points = sizes[:, ::stride], unit_vectors(sites[::stride])
    km = _EARTH_RADIUS_KM * np.arccos(np.clip(points @ points.T, -1, 1))
    regional = _REGIONAL[:, None, None] * np.exp(-km / _REACH_KM[:, None, None])
    by_pair = (_FAR_APART + regional + _LOCAL * np.exp(-km / _LOCAL_REACH_KM)) * (1 - np.eye(len(km)))
    return np.clip(np.einsum("si,sij,sj->s", sizes, by_pair, sizes) / np.maximum(_pairs(sizes), 1e-12), 0, 1)


def unit_vectors(sites: Sequence[Site]) -> Floats:
    """[site, axis], from the centre of the Earth."""
    latitude, longitude = np.radians([(site.latitude, site.longitude) for site in sites]).T
    return np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )
