"""The models that a forecast is made with, and what stands in for one whose file cannot be had.

The registry is left as it is, so a file that comes back, as when a share is mounted again, serves again.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from app.errors import DatabaseUnavailable, ModelFileDamaged, StoreUnavailable
from app.learn.heat import HEAT
from app.learn.heat.model import HeatModel
from app.service.context import Service
from app.store import registry, sites
from app.store.registry import Version
from app.weather.times import DAY, HOUR

M = TypeVar("M")
_VERSIONS_SEARCHED = 20


@dataclass
class InService(Generic[M]):
    models: dict[str, M] = field(default_factory=dict)
    versions: dict[str, Version] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    is_store_away: bool = False

    @property
    def warnings(self) -> dict[str, str]:
        return {"model_unavailable": " ".join(self.faults)} if self.faults else {}


def load(service: Service, active: Mapping[str, Version], read: Callable[[str | None], M]) -> InService[M]:
    found = InService[M]()
    try:
        for name, version in sorted(active.items()):
            try:
                found.models[name], found.versions[name] = read(version.file), version
            except ModelFileDamaged as error:
                stand_in = "The previous version" if _stand_in(service, found, version, read) else "A simpler tier"
                found.faults.append(f"{stand_in} serves {name}. {error}")
    except DatabaseUnavailable:
        raise
    except StoreUnavailable as error:  # each further file would wait for it again
        found.faults.append(f"A simpler tier serves {', '.join(sorted(active.keys() - found.models.keys()))}. {error}")
        found.is_store_away = True
    return found


def load_heat(service: Service, active: Version) -> tuple[HeatModel, Version, dict[str, str]]:
    """Also the version that it is, and the warnings. Heat has no simpler tier."""
    try:
        return service.files.load_heat(active.file), active, {}
    except ModelFileDamaged as error:
        found = InService[HeatModel](faults=[f"The previous version serves. {error}"])
        if not _stand_in(service, found, active, service.files.load_heat):
            raise
        return found.models[HEAT], found.versions[HEAT], found.warnings


def _stand_in(service: Service, found: InService[M], damaged: Version, read: Callable[[str | None], M]) -> bool:
    name = damaged.variable
    with service.database.reading() as connection:
        versions = registry.search(connection, site=damaged.site, variable=name, limit=_VERSIONS_SEARCHED)
    if damaged.site and not damaged.pinned:  # scheduled training would not replace a pinned one
        # Not at every forecast: the new file may be lost too, or the candidate rejected.
        pause = HOUR if versions[0].id == damaged.id else DAY
        _retrain_by(service, damaged.site, max(versions[0].trained_at + pause, service.clock.now() + 1))
    # Never a later version, which is one that was rolled back from.
    earlier = [each for each in versions if each.status == "superseded" and each.trained_at <= damaged.trained_at]
    for version in sorted(earlier, key=lambda each: each.promoted_at or 0, reverse=True):
        with suppress(ModelFileDamaged):
            found.models[name], found.versions[name] = read(version.file), version
            return True
    return False


def _retrain_by(service: Service, site_id: str, moment: int) -> None:
    with service.database.writing() as connection:
        due_at = sites.get(connection, site_id, for_update=True).retrain_due_at
        if due_at is None or moment < due_at:
            sites.retrain_at(connection, site_id, moment)
