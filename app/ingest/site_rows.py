"""A site's rows on their way in, in a form that is quick to set aside on disk and to store."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from app.ingest.run_blocks import RunBlock
from app.learn.history import Readings


@dataclass(frozen=True)
class SiteRows:
    blocks: list[RunBlock] = field(default_factory=list)
    observations: dict[str, Readings] = field(default_factory=dict)


def one_after_another(parts: Iterable[SiteRows]) -> SiteRows:
    joined = SiteRows()
    for part in parts:
        joined.blocks.extend(part.blocks)
        for name, readings in part.observations.items():
            earlier = joined.observations.get(name)
            joined.observations[name] = earlier.followed_by(readings) if earlier else readings
    return joined
