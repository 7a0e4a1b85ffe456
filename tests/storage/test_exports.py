from dataclasses import replace

import pytest
from sqlalchemy import event

from app.errors import Conflict, InvalidInput, NotFound
from app.service import keys, managing
from app.service.export_reading import restore
from app.service.exporting import export
from app.store import export_tables, registry
from app.store.export_rows import as_tuples, stored_rows
from app.store.tables import metadata
from app.weather.times import HOUR
from tests.schemas.sample import COAST, STATION, VALLEY
from tests.support.frozen import in_folder, opened, recorded, thawed
from tests.support.histories import MIDNIGHT, history, readings, run
from tests.support.http import client_of
from tests.support.stores import contents, load, rows_of, served, train


def rows(service, *, but=("audit",)):
    with service.database.reading() as connection:
        return {
            table.name: [row for part in stored_rows(connection, table) for row in as_tuples(part)]
            for table in export_tables.exported()
            if table.name not in but
        }


def replies(service, key):
    paths = [*recorded()[1], "/zones", "/forecast/both", "/explain/both", f"/observations/{VALLEY}"]
    with client_of(service) as client:
        client.headers["Authorization"] = f"Bearer {key}"
        return {path: client.get(path).raise_for_status().content for path in paths}


def test_every_table_belongs_to_sites_or_is_named_as_the_stores_or_as_left_out():
    of_sites = {name for name, table in metadata.tables.items() if export_tables.owner_of(table) in table.c}
    assert of_sites | {*export_tables.OF_THE_STORE, *export_tables.LEFT_OUT} == set(metadata.tables)


def test_no_row_cites_a_serial_number_since_an_import_gives_new_ones():
    cited = [key.column for table in export_tables.exported() for key in table.foreign_keys]
    assert cited
    assert not [column for column in cited if column is column.table.autoincrement_column]


def test_every_row_and_read_is_the_same_on_postgresql_and_back(original, whole_export, cluster, tmp_path):
    source, key = original
    assert all(rows(source, but=()).values())
    with opened(in_folder(tmp_path / "pg", cluster.new_database())) as there, opened(in_folder(tmp_path)) as back:
        [warning] = restore(there, whole_export).warnings
        assert "API keys" in warning
        export(there, tmp_path / "again", with_csv=False)
        restore(back, tmp_path / "again")
        assert rows(source) == rows(there) == rows(back)
        assert replies(source, key) == replies(there, key) == replies(back, key)
        trail = rows_of(back, "audit")
        assert trail[:-2] == rows_of(source, "audit")
        assert [entry.action for entry in trail[-2:]] == ["import", "import"]


def test_a_second_import_changes_nothing_even_after_the_store_has_moved_on(settings, whole_export, pool):
    with opened(settings) as service:
        restore(service, whole_export)
        # Each of these takes the next number of a sequence.
        load(service, history(run(temperature=10), site=STATION))
        keys.revoke(service, "operator")
        assert train(service, pool, COAST).model == served(service, COAST)["variables"]["temperature"]["model"]
        before = contents(service)
        assert restore(service, whole_export).rows.total() == 0
        assert contents(service) == before


def test_a_site_that_the_store_has_from_elsewhere_is_refused_and_the_others_can_be_chosen(service, whole_export):
    load(service, history(site=replace(STATION, name="Ours"), temperature=readings([MIDNIGHT], 5)))
    before = contents(service)
    with pytest.raises(Conflict, match=r"already has sim-station.*--site"):
        restore(service, whole_export)
    assert (contents(service), service.files.sizes()) == (before, {})
    assert restore(service, whole_export, [COAST]).rows["sites"] == 1
    assert rows_of(service, "api_keys") == []
    for name, held in before.items():
        assert all(row in rows_of(service, name) for row in held)
    service.clock.set(recorded()[0])
    assert served(service, COAST)["variables"]["temperature"]["tier"] == "trained"
    with pytest.raises(InvalidInput, match="has no site 'nowhere'"):
        restore(service, whole_export, ["nowhere"])


def test_sites_that_join_another_store_bring_no_keys_and_displace_no_shared_model(service, whole_export, original):
    load(service, history(temperature=readings([MIDNIGHT], 5)))
    with original[0].database.reading() as connection:
        own = replace(registry.active(connection, None)["temperature"], id="own")
    with service.database.writing() as connection:
        registry.add(connection, own)
    (warning,) = restore(service, whole_export).warnings
    assert "1 of its API keys" in warning
    assert rows_of(service, "api_keys") == []
    shared = [row for row in rows_of(service, "models") if (row.site, row.variable) == (None, "temperature")]
    assert [(row.id == "own", row.status) for row in shared] == [(True, "active"), (False, "superseded")]


def test_a_purged_site_comes_back_from_an_export_of_it_alone(settings, tmp_path):
    with thawed(settings) as service:
        before, forecast = rows(service), served(service, COAST)
        assert export(service, tmp_path / "coast", [COAST]).sites == 1
        managing.delete_site(service, COAST)
        managing.purge_site(service, COAST)
        restore(service, tmp_path / "coast")
        assert {name: set(each) for name, each in rows(service).items()} == {n: set(each) for n, each in before.items()}
        assert served(service, COAST) == forecast
        assert set(service.files.sizes()) == {row.file for row in rows_of(service, "models")}


def test_an_export_of_a_zone_has_its_members_and_nothing_else(original, tmp_path):
    export(original[0], tmp_path / "zone", ["both"], with_csv=False)
    with opened(in_folder(tmp_path)) as service:
        restore(service, tmp_path / "zone")
        assert [row.id for row in rows_of(service, "sites")] == ["both", COAST, VALLEY]
        assert rows_of(service, "api_keys") == rows_of(service, "watched_files") == []
        assert served(service, "both") == served(original[0], "both")
    with pytest.raises(NotFound, match="nowhere"):
        export(original[0], tmp_path / "other", ["nowhere"])


def test_what_is_written_during_an_export_waits_for_nothing_and_is_in_none_of_it(settings, tmp_path):
    with thawed(settings) as service, opened(in_folder(tmp_path / "copy")) as copy:
        before, steps = rows(service), []

        def write_meanwhile(activity, done, total):
            steps.append(activity)
            load(service, history(site=STATION, written_meanwhile=readings([MIDNIGHT - len(steps) * HOUR], 1)))

        export(service, tmp_path / "export", progress=write_meanwhile)
        restore(copy, tmp_path / "export")
        assert len(rows(service)["observations"]) - len(before["observations"]) == len(steps) > 10
        assert rows(copy) == before


def test_a_lost_model_file_is_told_and_does_not_stop_the_rest(tmp_path):
    with thawed(in_folder(tmp_path / "a")) as service, opened(in_folder(tmp_path / "b")) as copy:
        service.files.remove(lost := min(service.files.sizes()))
        (warning,) = export(service, tmp_path / "export", with_csv=False).warnings
        assert lost in warning
        assert "already lost" in restore(copy, tmp_path / "export").warnings[0]
        assert (rows(copy), copy.files.sizes()) == (rows(service), service.files.sizes())


def test_an_import_is_never_silent_for_longer_than_one_model_file_takes(whole_export, tmp_path):
    """PostgreSQL would end its transaction, and a year's files take far longer than it waits."""
    with opened(in_folder(tmp_path)) as service:
        files_at_statements = set()
        event.listen(
            service.database.engine,
            "before_cursor_execute",
            lambda *_: files_at_statements.add(len(service.files.sizes())),
        )
        (warning,) = restore(service, whole_export).warnings
        assert files_at_statements == set(range(len(service.files.sizes()) + 1)) > {0, 1, 2}
    assert "API keys now open this store" in warning


def test_a_zone_that_is_named_for_an_import_brings_the_members_that_the_store_lacks(original, whole_export, tmp_path):
    with opened(in_folder(tmp_path)) as service:
        restore(service, whole_export, [COAST])
        assert restore(service, whole_export, ["both"]).rows["sites"] == 2
        assert sorted(row.id for row in rows_of(service, "sites")) == ["both", COAST, VALLEY]
