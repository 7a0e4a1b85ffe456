import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from app.errors import InvalidInput
from app.service.export_reading import restore
from app.service.exporting import export
from app.store.export_folder import MANIFEST, MODELS, TABLES, open_export, seal
from tests.support.stores import contents


@pytest.fixture
def copy(whole_export, tmp_path):
    return shutil.copytree(whole_export, tmp_path / "copy")


def assert_refused(service, folder, phrase):
    with pytest.raises(InvalidInput, match=phrase):
        restore(service, folder)
    assert not any(contents(service).values())


def test_a_copy_that_is_not_whole_is_refused(service, copy):
    model = max((copy / MODELS).iterdir())
    model.write_bytes(model.read_bytes()[:-1])
    assert_refused(service, copy, f"{model.name}' is missing or changed")
    with pytest.raises(InvalidInput, match=model.name):
        restore(service, copy, dry_run=True)
    model.unlink()
    with pytest.raises(InvalidInput, match=model.name):
        restore(service, copy, dry_run=True)
    (copy / TABLES / "runs.parquet").write_bytes(b"PAR1")
    assert_refused(service, copy, "'runs' is missing or changed")
    (copy / TABLES / "forecasts.parquet").unlink()
    assert_refused(service, copy, "'forecasts' is missing or changed")
    (copy / MANIFEST).write_text("{")
    assert_refused(service, copy, "is not valid")
    (copy / MANIFEST).unlink()
    assert_refused(service, copy, "not a whole export")


@pytest.mark.parametrize("change", [{"format": 2}, {"schema": "9999"}, {"schema": "head"}])
def test_an_export_of_a_later_release_is_refused(service, copy, change):
    (copy / MANIFEST).write_text(json.dumps(json.loads((copy / MANIFEST).read_text()) | change))
    assert_refused(service, copy, "later release")


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("models", {"file": "../sites.csv"}),
        ("models", {"details": "{"}),
        ("sites", {"id": "../up"}),
        ("sites", {"timezone": "Nowhere"}),
        ("observations", {"value": None}),
        ("forecasts", {"issue_time": 5}),
    ],
)
def test_rows_that_no_export_writes_are_refused_though_the_hashes_match(service, copy, table, change):
    manifest, file = open_export(copy).manifest, copy / TABLES / f"{table}.parquet"
    rows = pq.read_table(file)
    pq.write_table(pa.Table.from_pylist([row | change for row in rows.to_pylist()], rows.schema), file)
    seal(copy, manifest.schema, manifest.exported_at, [])
    assert_refused(service, copy, "not a whole export")


def test_an_export_that_is_interrupted_is_never_seen_and_leaves_nothing(original, tmp_path):
    def interrupt(activity, done, total):
        assert not (tmp_path / "export").exists()
        if activity == "Writing CSV":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(original[0], tmp_path / "export", progress=interrupt)
    assert list(tmp_path.iterdir()) == []


def test_an_export_never_overwrites(original, tmp_path):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "link").symlink_to(tmp_path / "absent")
    for path in (tmp_path, tmp_path / "file", tmp_path / "link"):
        with pytest.raises(InvalidInput, match="never overwrites"):
            export(original[0], path)
    with pytest.raises(InvalidInput, match="its folder does not exist"):
        export(original[0], tmp_path / "absent" / "export")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["file", "link"]
    assert (tmp_path / "file").read_text() == "mine"
