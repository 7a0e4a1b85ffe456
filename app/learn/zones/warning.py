"""What a zone's reader must know about its members."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from app.learn.zones.means import Mean
from app.weather.times import iso

MISSING_MEMBER = "missing_member"
_MOST_NAMED = 20


def missing_members(
    shares: Mapping[str, float], means: Mapping[str, Mean], issued: Mapping[str, int], deleted: Collection[str]
) -> dict[str, str]:
    """`shares` are in the order of the means' members."""
    first_gaps: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, mean in means.items():
        for member in np.flatnonzero(mean.lacking.any(axis=1)).tolist():
            first = mean.valid_time[mean.lacking[member].argmax()]
            first_gaps[member][int(first) if mean.present[member].any() else 0].append(name)
    # One that gives nothing is missed even where too little weight is left to serve anything.
    wanted = np.any([mean.wanted for mean in means.values()], axis=0)
    gives = np.any([~np.isnan(mean.values).all(axis=1) for mean in means.values()], axis=0)
    causes = {}
    for member, site_id in enumerate(shares):
        if wanted[member] and site_id not in issued:
            causes[site_id] = " is deleted" if site_id in deleted else " has no forecast"
        elif wanted[member] and not gives[member]:
            causes[site_id] = f" has no hour left of its forecast of {iso(issued[site_id])}"
        elif gaps := first_gaps.get(member):
            lacks = (", ".join(names) + (f" first at {iso(time)}" if time else "") for time, names in gaps.items())
            causes[site_id] = f" lacks {' and '.join(lacks)}"
    remedy = (
        "The other sites share that weight, and the range is wider; where too little is left there is no value. "
        "Check the sites, or change the zone's weights."
    )
    return {MISSING_MEMBER: f"{_listed(shares, causes, '; ')}. {remedy}"} if causes else {}


def passed_on(shares: Mapping[str, float], by_code: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """The members' own warnings, each under its code, in the words of the weightiest member that has it."""
    warnings = {}
    for code, by_site in by_code.items():
        first = min(by_site, key=lambda site_id: (-shares[site_id], site_id))
        whose = f"{first}: " if len(by_site) > 1 else ""
        warnings[code] = f"At {_listed(shares, dict.fromkeys(by_site, ''), ', ')}. {whose}{by_site[first]}"
    return warnings


def _listed(shares: Mapping[str, float], remarks: Mapping[str, str], separator: str) -> str:
    ordered = sorted(remarks, key=lambda site_id: (-shares[site_id], site_id))
    items = [f"{site_id} (weight {100 * shares[site_id]:.3g}%){remarks[site_id]}" for site_id in ordered[:_MOST_NAMED]]
    if rest := ordered[_MOST_NAMED:]:
        items.append(f"and {len(rest)} more (weight {100 * sum(shares[site_id] for site_id in rest):.3g}%)")
    return separator.join(items)
