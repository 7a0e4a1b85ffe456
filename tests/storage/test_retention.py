from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from app.ingest.simulated import SITES
from app.learn.heat import RECORD_DAYS
from app.learn.issued import ModelUsed
from app.learn.outlook import LOOKBACK
from app.learn.sample import WINDOW_DAYS
from app.service import managing, retention
from app.service.issuing import issue_if_due
from app.service.retention_rules import ROLLBACK_TARGETS
from app.store import forecasts, registry
from app.store import retention as stored
from app.weather.times import DAY, iso
from tests.schemas.sample import VALLEY
from tests.support.frozen import in_folder, opened, recorded, thawed
from tests.support.histories import NOW, SITE, history, readings, run
from tests.support.http import client_of
from tests.support.processes import environment
from tests.support.processes import run as command
from tests.support.stores import contents, keeping, load, rows_of

LEAST = {"keep_forecasts_days": 60, "keep_inputs_days": 1, "keep_models_days": 1}
IN_WORDS = {"sentences": None, "since_last_issue": None}  # these tell of the causes


def test_by_default_nothing_is_removed(tmp_path):
    with thawed(in_folder(tmp_path)) as service:
        service.clock.advance(9000 * DAY)
        before = contents(service)
        assert (retention.apply(service), contents(service)) == ({}, before)


def test_a_kept_forecast_is_explained_by_feature_as_before_however_old(settings):
    with thawed(settings) as service, client_of(service) as client:
        paths = [path for path in recorded()[1] if "as_of" in path]
        before = [client.get(path).raise_for_status().content for path in paths]
        service.clock.advance(9000 * DAY)
        long_ago = NOW - 1000 * DAY
        load(service, history(run(long_ago, temperature=1), site=SITES[0].site, temperature=readings([long_ago], 1)))
        removed = retention.apply(keeping(service, keep_inputs_days=1, keep_models_days=1))
        assert removed == {"runs": 1, "observations": 1}
        assert [client.get(path).content for path in paths] == before


def test_a_removed_forecast_is_not_answered_by_another_and_the_round_is_recorded(settings, monkeypatch):
    monkeypatch.setitem(stored._AGEING, "forecasts", (stored._AGEING["forecasts"][0], 2))
    with thawed(settings) as service, client_of(service) as client:
        *gone, last = [path for path in recorded()[1] if path.startswith(f"/forecast/{VALLEY}")]
        in_force, files = client.get(last).content, set(service.files.sizes())
        service.clock.advance(61 * DAY)
        removed = retention.apply(keeping(service, **LEAST))
        assert client.get(last).content == in_force
        assert {client.get(path).json()["code"] for path in gone} == {"not_found"}
        assert removed["models"] == len(files - set(service.files.sizes())) == 1
        start, finish = rows_of(service, "audit")
        assert (start.details, finish.details) == (LEAST, removed)
        for each in rows_of(service, "models"):
            if (each.site, each.variable) == (VALLEY, "temperature"):
                service.clock.advance(1)
                assert managing.promote(service, each.id).status == "active"


def test_thinned_forecasts_are_served_as_before_and_still_add_up(settings):
    with thawed(settings) as service, client_of(service) as client:
        paths = [path for path in recorded()[1] if path.startswith(f"/forecast/{VALLEY}") or "by=feature" in path]
        before = [client.get(path).json() for path in paths]
        sizes = {row.issue_time: len(row.packed) for row in rows_of(service, "forecasts") if row.site == VALLEY}
        service.clock.advance(DAY)
        issue_if_due(service, VALLEY)
        service.clock.advance(3 * DAY)
        tidy = keeping(service, keep_explanations_days=2)
        assert retention.apply(tidy, dry_run=True) == retention.apply(tidy)
        assert retention.apply(tidy) == {}
        for path, then in zip(paths, before, strict=True):
            now = client.get(path).json()
            assert now | IN_WORDS == then | IN_WORDS
        moment = sorted(sizes)[-2]
        explained = client.get(f"/explain/{VALLEY}?as_of={iso(moment)}").json()
        assert list(explained["contributions"]) == ["not_kept"]
        total = np.add(explained["raw"], explained["contributions"]["not_kept"])
        assert total == pytest.approx(explained["value"], abs=1e-6)
        (row,) = (row for row in rows_of(service, "forecasts") if (row.site, row.issue_time) == (VALLEY, moment))
        assert len(row.packed) < 0.7 * sizes[moment]
        assert "not_kept" not in client.get(f"/explain/{VALLEY}").json()["contributions"]


def test_the_command_counts_and_then_removes(tmp_path):
    with thawed(in_folder(tmp_path)) as service:
        env, before = environment(service.settings, now="2026-01-01T00:00Z", keep_forecasts_days=60), contents(service)
        counted = command("tidy", "--dry-run", env=env).stdout.splitlines()
        assert contents(service) == before
        assert command("tidy", env=env).stdout.splitlines() == ["Removed:", counted[1]]
        assert int(counted[1].split()[0]) == len(before["forecasts"]) - len(rows_of(service, "forecasts")) > 0


AGES = st.sets(st.integers(0, 100) | st.integers(700, 900) | st.integers(0, 2500), min_size=1, max_size=12)
PERIODS = st.fixed_dictionaries(
    {name: st.none() | st.just(days) | st.integers(days, 2000) for name, days in LEAST.items()}
)


def lived(service, original, ages, served_by):
    """A site with inputs of every age, and at each of `ages` a forecast and a new model of a new shared model."""
    times = NOW - np.arange(2600, 0, -13) * DAY
    load(service, history(*(run(int(each), temperature=1) for each in times), temperature=readings(times, 1)))
    with original.database.reading() as connection:
        forecast, model = forecasts.latest(connection, VALLEY, NOW), registry.active(connection, VALLEY)["temperature"]
    versions = []
    with service.database.writing() as connection:
        for age, back in zip(sorted(ages, reverse=True), served_by, strict=False):
            moment = NOW - age * DAY
            for id_, site_id, shared in ((f"shared {age}", None, None), (f"own {age}", SITE.id, f"shared {age}")):
                dates = {"trained_at": moment, "window_end": moment, "status": "held"}
                new = replace(
                    model, id=id_, site=site_id, shared_id=shared, file=service.files.write(id_.encode()), **dates
                )
                registry.add(connection, new)
                registry.activate(connection, new, moment)
            versions.append(new)
            registry.activate(connection, used := versions[-1 - back % len(versions)], moment + 1)
            cited = {"temperature": ModelUsed(used.id, "stack")}
            forecasts.add(connection, replace(forecast, site=SITE, issue_time=moment + 1, models=cited))


@examples(max_examples=20)
@given(AGES, st.lists(st.sampled_from([0, 0, 0, 1, 7]), min_size=12, max_size=12), PERIODS, st.integers(0, 200))
def test_nothing_that_is_needed_or_young_is_ever_removed(original, tmp_path_factory, ages, served_by, periods, pause):
    with opened(in_folder(tmp_path_factory.mktemp("retention"))) as service:
        lived(service, original[0], ages, served_by)
        tidy, names = keeping(service, **periods), ("forecasts", "runs", "observations", "models")
        for now in (NOW + 2, NOW + 2 + pause * DAY):  # the second round builds on the marks of the first
            service.clock.set(now)
            before, counted = contents(service), retention.apply(tidy, dry_run=True)
            assert contents(service) == before
            removed, after = retention.apply(tidy), contents(service)
            gone = {name: [row for row in before[name] if row not in after[name]] for name in names}
            assert counted == removed == {name: len(rows) for name, rows in gone.items() if rows}
            since = {name.split("_")[1]: now - (days or 10**5) * DAY for name, days in periods.items()}
            check_forecasts(before["forecasts"], after["forecasts"], since["forecasts"])
            check_inputs(gone, after, now, since["inputs"])
            check_models(before["models"], after, since["models"], set(service.files.sizes()))


def check_forecasts(before, after, since):
    old = [row for row in before if row.issue_time <= since]
    assert after == old[-1:] + before[len(old) :]


def check_inputs(gone, after, now, since):
    needed = min(now - WINDOW_DAYS * DAY, after["forecasts"][0].issue_time) - LOOKBACK
    assert all(row.last_valid_time < min(needed, since) for row in gone["runs"])
    assert all(row.valid_time < min(needed, since, now - RECORD_DAYS * DAY) for row in gone["observations"])
    (in_service,) = (row for row in after["models"] if row.site and row.status == "active")
    spare = min(needed, since, in_service.window_end - WINDOW_DAYS * DAY - LOOKBACK) - DAY
    assert all(row.last_valid_time >= spare for row in after["runs"])


def check_models(before, after, since, files):
    kept = {row.id: row for row in after["models"]}
    used = {forecasts.unpacked(row.packed).models["temperature"].id for row in after["forecasts"]}
    assert used | {row.shared_id for row in kept.values() if row.site} <= set(kept)
    assert all(row.id in kept for row in before if row.status == "active" or row.trained_at >= since)
    earlier = sorted(
        (row for row in before if row.site and row.status == "superseded"), key=lambda row: -row.promoted_at
    )
    assert all(row.id in kept for row in earlier[:ROLLBACK_TARGETS])
    spare = [row for row in earlier[ROLLBACK_TARGETS:] if row.trained_at < since and row.id not in used]
    assert all(row.id not in kept or row == before[-1] for row in spare)
    assert files == {row.file for row in kept.values()}
