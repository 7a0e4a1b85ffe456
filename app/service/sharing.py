"""The tasks that make a shared model. Their samples are large, so the server that directs them sees only names."""

from collections.abc import Sequence

from app.learn.sample import Sample
from app.learn.sharing import pooled
from app.service import fitting
from app.service.fitted import Fitted
from app.service.settings import Settings
from app.store.parcels import Parcels
from app.store.sites import SiteState


def lend(settings: Settings, state: SiteState, variables: Sequence[str], now: int, donor_count: int) -> dict[str, str]:
    """By variable, the parcel that holds the site's sample."""
    samples, parcels = fitting.donation(settings, state, variables, now, donor_count), Parcels(settings.models_store)
    return {name: parcels.leave(sample) for name, sample in samples.items() if len(sample.cases)}


def fit(settings: Settings, lent: Sequence[str]) -> Fitted:
    parcels = Parcels(settings.models_store)
    sample = pooled([parcels.open(name, Sample) for name in lent])
    assert sample, "at least two sites have lent cases"
    return fitting.fit_shared(settings, sample)
