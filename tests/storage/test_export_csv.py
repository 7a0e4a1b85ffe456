import csv
from dataclasses import replace

import numpy as np

from app.service import importing
from app.service.exporting import export
from app.service.files import read_files
from tests.schemas.sample import STATION
from tests.support.frozen import in_folder, opened
from tests.support.histories import MIDNIGHT, history, readings, run
from tests.support.stores import load


def through_csv(service, folder):
    export(service, folder)
    return read_files([folder])  # as `backtest` reads an archive


def cells(batch):
    """Every value with its times."""
    found = {}
    for each in batch.histories({}):
        for one in each.runs:
            for name, values in zip(one.columns, one.values, strict=True):
                key = each.site.id, one.source, one.init_time, one.available_time, name
                found[key] = one.valid_time[~np.isnan(values)].tolist(), values[~np.isnan(values)].tolist()
        for name, read in each.observations.items():
            found[each.site.id, name] = sorted(zip(*(column.tolist() for column in vars(read).values()), strict=True))
    return found


def test_real_archives_come_out_as_they_went_in(shared, tmp_path):
    archive = min((shared / "data").glob("*/nwp.csv*"), key=lambda path: path.stat().st_size).parent
    before = read_files([archive])
    with opened(in_folder(tmp_path)) as service:
        importing.store(service, before)
        after = through_csv(service, tmp_path / "export")
    assert (after.sites, cells(after)) == (before.sites, cells(before))


def test_revisions_keep_their_times_and_of_two_at_one_time_the_one_that_counts_is_written(service, tmp_path):
    now, later = service.clock.now(), 7200
    pieced = replace(run(hours=1, temperature=1, cloud_cover=50), reconstructed=True)
    load(service, history(run(hours=1, temperature=3.125), pieced, temperature=readings([MIDNIGHT], 4)))
    load(service, history(temperature=readings([MIDNIGHT], 5)))
    load(service, history(run(hours=0, delay=later, shortwave_radiation=9), temperature=readings([MIDNIGHT], 6)))
    hours = [MIDNIGHT, MIDNIGHT + 3600]
    assert cells(through_csv(service, tmp_path / "export")) == {
        ("mast", "model", MIDNIGHT, MIDNIGHT, "temperature"): (hours, [3.125, 3.125]),
        ("mast", "model", MIDNIGHT, MIDNIGHT, "cloud_cover"): (hours, [50, 50]),
        ("mast", "model", MIDNIGHT, MIDNIGHT + later, "shortwave_radiation"): (hours[:1], [9]),
        ("mast", "temperature"): [(MIDNIGHT, MIDNIGHT + 1, 4), (MIDNIGHT, now, 6)],
    }


def test_a_name_that_looks_like_a_formula_is_text_in_the_list_of_sites(whole_export):
    with (whole_export / "sites.csv").open(newline="") as file:
        names = {row["site"]: row["name"] for row in csv.DictReader(file)}
    assert names[STATION.id] == "'=Station (simulated)"
    assert len(names) == 3  # a zone is no site of an archive


def test_an_empty_store_can_be_exported(service, tmp_path):
    assert export(service, tmp_path / "export").sites == 0
    assert [each.name for each in (tmp_path / "export").glob("*.csv*")] == ["sites.csv"]
