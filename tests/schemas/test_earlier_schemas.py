import pytest
from alembic.script import ScriptDirectory

from app.service.export_reading import restore
from app.service.issuing import issue_if_due
from app.store.migrating import MIGRATIONS
from app.weather.times import DAY, iso
from tests.schemas.freeze import FROZEN
from tests.schemas.sample import COAST, VALLEY
from tests.support.frozen import VERSIONS, in_folder, opened, recorded, thawed
from tests.support.http import client_of
from tests.support.stores import contents, served, train


def test_every_schema_has_a_frozen_store():
    schemas = {each.revision for each in ScriptDirectory(str(MIGRATIONS)).walk_revisions()}
    assert schemas == set(VERSIONS), "Run `uv run python -m tests.schemas.freeze`, and commit that"


def assert_holds(now, then, place, tolerance):
    """A reply may gain fields, and must lose and change none. Texts that are not stored may be reworded."""
    if isinstance(then, str) and ("sentence" in place or place.endswith("warning_details short_record")):
        assert isinstance(now, str), place
        assert now != "absent", place
    elif isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now.get(key, "absent"), value, f"{place} {key}", tolerance)
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place} {index}", tolerance)
    else:
        assert now == (pytest.approx(then, abs=tolerance) if isinstance(then, float) else then), place


@pytest.mark.parametrize("version", VERSIONS)
def test_a_store_of_each_schema_serves_what_its_release_served(settings, version):
    with thawed(settings, version) as service, client_of(service) as client:
        for path, then in recorded(version)[1].items():
            now = client.get(path).raise_for_status().json()
            if computed := "by=feature" in path or path.startswith("/heat"):
                # Another processor may round the last digit otherwise, and a part of 0.00 is not listed.
                parts = now.get("contributions", {})
                assert "not_reproduced" not in parts
                parts |= {name: [0.0] for name in then.get("contributions", {}).keys() - parts.keys()}
            assert_holds(now, then, path, 0.021 if computed else 0)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_store_of_each_schema_issues_with_its_models_and_retrains(settings, version, pool):
    with thawed(settings, version) as service:
        before = recorded(version)[1][f"/forecast/{COAST}"]["variables"]["temperature"]["model"]
        service.clock.advance(DAY)
        for site_id in (VALLEY, COAST):
            issue_if_due(service, site_id)
            forecast = served(service, site_id)
            assert (forecast["issue_time"], forecast["warnings"]) == (iso(service.clock.now()), [])
        assert forecast["variables"]["temperature"]["model"] == before
        result = train(service, pool, COAST)
        assert result.verdict == "promoted"
        assert served(service, COAST)["variables"]["temperature"]["model"] == result.model != before


@pytest.mark.parametrize("version", VERSIONS)
def test_an_export_of_each_schema_gives_what_migrating_its_store_gives(tmp_path, version):
    with thawed(in_folder(tmp_path / "a"), version) as migrated, opened(in_folder(tmp_path / "b")) as imported:
        restore(imported, FROZEN / version)
        of_the_import = {"restored": [], "audit": contents(migrated)["audit"]}
        assert contents(imported) | of_the_import == contents(migrated)
        assert imported.files.sizes() == migrated.files.sizes()
