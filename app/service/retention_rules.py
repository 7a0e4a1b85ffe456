"""What retention must keep, whatever its settings say."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from app.learn.heat import RECORD_DAYS
from app.learn.issued import Forecast
from app.learn.outlook import LOOKBACK
from app.learn.sample import WINDOW_DAYS
from app.present.sentences import NOT_KEPT, difference
from app.store.registry import Version
from app.weather.times import DAY

ROLLBACK_TARGETS = 3
_UNDER_WAY = DAY  # training that began a while ago reads from its own start


def inputs_needed_from(now: int, first_issue: int | None, in_service: Collection[Version]) -> tuple[int, int]:
    """For runs, and for observations. Heat is judged by a longer record than any model of runs is trained on."""
    trained_until = min([now - _UNDER_WAY, *(each.window_end for each in in_service)])
    start = min(trained_until - WINDOW_DAYS * DAY, first_issue or now)
    return start - LOOKBACK, min(start, now - _UNDER_WAY - RECORD_DAYS * DAY) - LOOKBACK


def spent(versions: Sequence[Version], trained_before: int, needed: Collection[str]) -> list[Version]:
    """Of a site's versions or the shared ones, newest first: those that nothing serves from or goes back to."""
    kept = {*needed, *{each.variable: each.id for each in reversed(versions) if each.file}.values()}
    targets: Counter[str] = Counter()
    for each in sorted(versions, key=lambda each: -(each.promoted_at or 0)):
        targets[each.variable] += each.status == "superseded"
        if each.status == "active" or (each.status == "superseded" and targets[each.variable] <= ROLLBACK_TARGETS):
            kept.add(each.id)
    return [each for each in versions if each.trained_at < trained_before and each.id not in kept]


def thinned(forecast: Forecast) -> Forecast:
    """Its causes are joined into one, so it is served as before and its explanation still adds up."""
    predictions = {
        name: replace(each, contributions={NOT_KEPT: difference(name, each.raw, each.value)})
        for name, each in forecast.predictions.items()
    }
    return replace(forecast, predictions=predictions)
