import gzip
import shutil

import pandas as pd
import pytest

from app.ingest.files import sizes
from app.service import managing
from app.service.feeds.folder import take_in
from app.service.feeds.overview import refused_files
from app.weather.times import HOUR, MINUTE
from tests.feeds.steps import NOW, column, held, pause, with_settings
from tests.support.clock import at
from tests.support.databases import on_both_databases
from tests.support.processes import environment, eventually, serving
from tests.support.stores import rows_of

HEADER = "site,valid_time,temperature\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "drop").mkdir()
    return tmp_path / "drop"


@pytest.fixture
def look(service, folder, real_time):
    """A round, after so many seconds."""
    managing.put_site(service, "mast", managing.SiteFields(latitude=53, longitude=-2, timezone="Europe/London"))

    def after(seconds=0):
        real_time.sleep(seconds)
        return take_in(with_settings(service, watch_folder=folder), pause)

    return after


def temperatures(service, site_id="mast"):
    readings = held(service, site_id).observations.get("temperature")
    return readings.value.tolist() if readings else []


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@on_both_databases
def test_a_logger_is_followed_line_by_finished_line(service, folder, look, clock):
    log = folder / "logger.csv"
    append(log, HEADER + "mast,2026-10-01T08:00Z,3\nmast,2026-11-14T08:00Z,11.5\nmast,2026-11-14T09:00Z,12")
    look()
    look(MINUTE)
    assert temperatures(service) == [3, 11.5]

    clock.advance(HOUR)
    append(log, ".5\nmast,2026-11-14T10:00Z,13")
    look()
    assert temperatures(service) == [3, 11.5, 12.5]

    look(11 * MINUTE)
    assert temperatures(service) == [3, 11.5, 12.5, 13]
    received = held(service, "mast").observations["temperature"].available_time
    assert received.tolist() == [at("2026-10-01T08:00:01Z"), NOW, NOW + HOUR, NOW + HOUR]


def test_reading_a_file_again_does_not_undo_a_correction(service, folder, look, clock):
    append(folder / "logger.csv", HEADER + "mast,2026-11-14T08:00Z,11\n")
    look()
    clock.advance(60)
    append(folder / "correction.csv", HEADER + "mast,2026-11-14T08:00Z,10\n")
    look()
    clock.advance(60)
    append(folder / "logger.csv", "mast,2026-11-14T09:00Z,12\n")
    look()

    assert temperatures(service) == [11, 10, 12]


def test_a_half_written_packed_file_is_read_once_it_is_whole(service, folder, look):
    packed = gzip.compress(f"{HEADER}mast,2026-11-14T08:00Z,11\n".encode())
    (folder / "day.csv.gz").write_bytes(packed[:30])
    look()
    assert refused_files(service) == {}
    look(20)
    assert list(refused_files(service)) == ["day.csv.gz"]

    (folder / "day.csv.gz").write_bytes(packed)
    look()
    look(20)
    assert (temperatures(service), refused_files(service)) == ([11], {})


def test_bad_files_are_reported_once_and_kept_and_hold_up_no_others(service, folder, look, caplog):
    files = {
        "a.bin": b"\0\xff\xfe" * 50,
        "b.csv": f"{HEADER}mast,2026-11-14T07:00Z,warm\n".encode(),
        "c.csv": f"{HEADER}mast,2026-11-15T07:00Z,5\n".encode(),
        "d.csv": f"{HEADER}later,2026-11-14T07:00Z,6\n".encode(),
        "e\udcff.csv": b"",
        "good.csv": f"{HEADER}mast,2026-11-14T08:00Z,11\n".encode(),
        ".hidden.csv": b"?",
        "upload.csv.part": b"?",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    for seconds in (0, 20, 20, 11 * MINUTE):
        look(seconds)

    refused = refused_files(service)
    assert sorted(refused) == ["a.bin", "b.csv", "c.csv", "d.csv", "e\\xff.csv"]
    assert f"{folder / 'b.csv'}, row 2" in refused["b.csv"]
    assert "future" in refused["c.csv"]
    assert caplog.text.count("Watched file b.csv") == 1
    assert temperatures(service) == [11]
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == files

    managing.put_site(service, "later", managing.SiteFields(latitude=1, longitude=2, timezone="UTC"))
    (folder / "a.bin").unlink()
    look(11 * MINUTE)
    assert temperatures(service, "later") == [6]
    assert sorted(refused_files(service)) == ["b.csv", "c.csv", "e\\xff.csv"]


def test_text_whose_lines_do_not_end_in_a_newline_byte_is_read_whole(service, folder, look):
    (folder / "import.toml").write_text('encoding = "utf-16"')
    (folder / "log.csv").write_text(f"{HEADER}mast,2026-11-14T03:00Z,5\n", encoding="utf-16")
    look()
    assert not refused_files(service)
    look(20)
    assert held(service, "mast").observations["temperature"].value.tolist() == [5]


def test_options_come_from_the_nearest_options_file(service, folder, look):
    (folder / "mast/2026").mkdir(parents=True)
    (folder / "import.toml").write_text('sites = ["mast"]\n')
    (folder / "mast/2026/log.csv").write_text("valid_time,temperature\n2026-11-14 03:00,50\n")
    look()
    assert "import.toml" in refused_files(service)["mast/2026/log.csv"]

    for text, words in {"timezone = ": "is not TOML", 'time_zone = "UTC"': "time_zone"}.items():
        (folder / "mast/import.toml").write_text(text)
        look()
        assert words in refused_files(service)["mast/2026/log.csv"]

    (folder / "mast/import.toml").write_text('sites = ["mast"]\ntimezone = "-05:00"\nunits.temperature = "degF"\n')
    look()
    assert temperatures(service) == [10]
    assert held(service, "mast").observations["temperature"].valid_time == [at("2026-11-14T08:00Z")]


def test_a_dropped_run_is_available_when_it_arrives(service, folder, look):
    header = "site,source,init_time,valid_time,temperature\n"
    (folder / "run.csv").write_text(header + "mast,own,2026-11-14T06:00Z,2026-11-14T12:00Z,9\n")
    look()
    service.clock.advance(HOUR)
    look(HOUR)

    assert [(run.source, run.available_time) for run in held(service, "mast").runs] == [("own", NOW)]


def test_a_runs_grids_are_taken_as_they_come_despite_a_broken_one(service, folder, look, shared, clock):
    clock.set("2018-01-01T04:00Z")
    first, second, third = sorted((shared / "feeds/samples/cf-netcdf").glob("20180101T*.nc"))
    shutil.copy(first, folder)
    shutil.copy(second, folder)
    (folder / third.name).write_bytes(third.read_bytes()[:5000])
    look()
    assert held(service, "mast").runs == []
    look(20)
    assert list(refused_files(service)) == [third.name]

    clock.advance(MINUTE)
    (folder / third.name).write_bytes(third.read_bytes())
    look()
    look(20)

    parts = [(run.available_time, len(column(run, "temperature"))) for run in held(service, "mast").runs]
    assert parts == [(at("2018-01-01T04:00Z"), 2), (at("2018-01-01T04:01Z"), 1)]
    assert refused_files(service) == {}


def test_a_missing_folder_names_the_setting(look, folder, caplog):
    folder.rmdir()
    assert look()
    assert "SITECAST_WATCH_FOLDER" in caplog.text


def test_two_server_processes_store_a_file_once(service, folder):
    (folder / "sites.csv").write_text("site,latitude,longitude,timezone\nmast,53,-2,UTC\n")
    (folder / "logger.csv").write_text(HEADER + "mast,2026-11-14T08:00Z,11\n")
    env = environment(service.settings, watch_folder=folder, now="2026-11-14T09:00Z")
    with serving(env, "--workers", "2"):
        eventually(lambda: rows_of(service, "observations"))

    assert temperatures(service) == [11]
    assert [row.kind for row in rows_of(service, "jobs")].count("watch") <= 2


def test_an_hour_of_radiation_that_is_not_over_does_not_keep_the_file_out(service, folder, look, clock):
    clock.set("2026-11-14T09:46Z")
    rows = (f"mast,2026-11-14T09:{minute}Z,{minute},100\n" for minute in (15, 30, 45))
    append(folder / "logger.csv", "site,valid_time,temperature,ghi\n" + "".join(rows))
    look()

    assert refused_files(service) == {}
    assert temperatures(service) == [15, 30, 45]


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.csv.bz2", "a.xlsx", "a.parquet", "a.parquet.gz"])
def test_a_file_that_unpacks_past_the_limit_is_refused_and_holds_up_no_other(service, folder, look, monkeypatch, name):
    monkeypatch.setattr(sizes, "MOST_BYTES", 40_000)
    for stem, count, value in (("large", 2000, 11), ("small", 1, 12)):
        path, rows = folder / f"{stem}-{name}", [["mast", "2026-11-14T08:00Z", value]] * count
        table = pd.DataFrame(rows, columns=HEADER.strip().split(","))
        if "parquet" in name:
            path.write_bytes((gzip.compress if name.endswith(".gz") else bytes)(table.to_parquet()))
        else:
            (table.to_excel if "xlsx" in name else table.to_csv)(path, index=False)
        assert name == "a.csv" or path.stat().st_size < sizes.MOST_BYTES
    look()
    look(MINUTE)
    ((refused, error),) = refused_files(service).items()
    assert (refused, "sitecast import" in error, temperatures(service)) == (f"large-{name}", True, [12])
