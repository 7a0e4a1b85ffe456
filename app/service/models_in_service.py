"""The models that a forecast is made with, and what stands in for one whose file cannot be had."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from app.errors import DatabaseUnavailable, ModelFileDamaged, StoreUnavailable
from app.learn.model import Model
from app.service.context import Service
from app.store import registry
from app.store.registry import Version
from app.weather.times import DAY, HOUR

_VERSIONS_SEARCHED = 20


@dataclass
class InService:
    models: dict[str, Model] = field(default_factory=dict)
    versions: dict[str, Version] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    retrain_at: list[int] = field(default_factory=list)  # to replace damaged files
    is_store_away: bool = False

    @property
    def warnings(self) -> dict[str, str]:
        return {"model_unavailable": " ".join(self.faults)} if self.faults else {}


def load(service: Service, active: Mapping[str, Version]) -> InService:
    """The registry is left as it is, so a file that comes back, as when a share is mounted again, serves again."""
    found = InService()
    try:
        for name, version in sorted(active.items()):
            try:
                found.models[name], found.versions[name] = service.files.load(version.file), version
            except ModelFileDamaged as error:
                _stand_in(service, found, version, error)
    except DatabaseUnavailable:
        raise
    except StoreUnavailable as error:  # each further file would wait for it again
        found.faults.append(f"A simpler tier serves {', '.join(sorted(active.keys() - found.models.keys()))}. {error}")
        found.is_store_away = True
    return found


def _stand_in(service: Service, found: InService, damaged: Version, error: ModelFileDamaged) -> None:
    name = damaged.variable
    with service.database.reading() as connection:
        versions = registry.search(connection, site=damaged.site, variable=name, limit=_VERSIONS_SEARCHED)
    if not damaged.pinned:  # scheduled training would not replace it
        # Not at every forecast: the new file may be lost too, or the candidate rejected.
        found.retrain_at.append(versions[0].trained_at + (HOUR if versions[0].id == damaged.id else DAY))
    # Never a later version, which is one that was rolled back from.
    earlier = [each for each in versions if each.status == "superseded" and each.trained_at <= damaged.trained_at]
    for version in sorted(earlier, key=lambda each: each.promoted_at or 0, reverse=True):
        with suppress(ModelFileDamaged):
            found.models[name], found.versions[name] = service.files.load(version.file), version
            found.faults.append(f"The previous version serves {name}. {error}")
            return
    found.faults.append(f"A simpler tier serves {name}. {error}")
