"""Backtests of several methods, and the page that compares them."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.errors import InvalidInput
from app.service.backtest import backtest
from app.service.backtest_csv import COLUMNS
from app.service.backtest_plan import Plan
from app.service.comparing import compare
from app.weather.times import DAY
from tests.support.histories import MIDNIGHT, NOW, batch_of, days_before, history, run, write_archive
from tests.support.mending import mended_model
from tests.verify.forecasts import off_by

PLAN = Plan(["temperature"], retrain_every=10 * DAY)
MARKUP = "<script>x</script>"


@pytest.fixture(scope="module")
def written(tmp_path_factory, pool):
    folder, site = tmp_path_factory.mktemp("compared"), mended_model(NOW, days=35)
    vendor = [run(init, source=f"benchmark{MARKUP}", temperature=off_by(1.25)) for init in days_before(MIDNIGHT, 35)]
    archive = batch_of(replace(site, runs=[*site.runs, *vendor]))
    archive.warnings.append(f"Odd {MARKUP}")
    compare(archive, PLAN, ["stack", "blend"], pool, out=folder / "f.csv.gz", report=folder / "a/b", title=MARKUP)
    return folder


def test_each_method_gets_its_own_file_with_the_usual_columns(written):
    stack, blend = (pd.read_csv(written / f"f-{method}.csv.gz") for method in ("stack", "blend"))
    assert tuple(stack) == tuple(blend) == COLUMNS
    assert stack.valid_time.equals(blend.valid_time)
    assert not stack.value.equals(blend.value)


def test_the_report_is_one_page_that_needs_nothing_else(written):
    (path,) = (written / "a/b").iterdir()
    page = path.read_text()
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:", "#temp"}
    assert {"Importance", "Summary", "Dependence", "Error cohorts"} < set(re.findall(r'alt="([^"]*)"', page))
    assert "need trees" in page
    assert re.search(r"at the daily cut-off.*?<th>all</th><td>[\d,]+</td><td>1.2[789]</td>", page, re.DOTALL)


def test_a_users_text_stays_text(written):
    page = (written / "a/b/index.html").read_text()
    assert "<script" not in page
    assert all(f"{start}&lt;script&gt;" in page for start in ("Backtest of ", "Odd ", "Against benchmark"))


def test_an_archive_of_benchmarks_alone_is_refused(pool):
    with pytest.raises(InvalidInput, match="only runs are of a benchmark"):
        list(backtest(batch_of(history(run(source="benchmark", temperature=1))), PLAN, pool))


def test_a_report_folder_that_cannot_be_made_is_refused(pool, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InvalidInput, match="another --report"):
        compare(batch_of(history(run(temperature=1))), PLAN, ["stack"], pool, report=tmp_path / "file")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ([], "Add --out"),
        (["--heat", "41", "--out", "f.csv"], "writes no file"),
        (["--report", "report", "--method", ","], "names no method"),
        (["--report", "report", "--method", "stack,magic"], "no method 'magic'"),
    ],
)
def test_the_command_refuses_what_it_cannot_do(options, phrase, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    archive = write_archive(tmp_path / "archive", history(run(temperature=1)))
    assert phrase in str(CliRunner().invoke(cli, ["backtest", str(archive), *options]).exception)
    assert list(tmp_path.iterdir()) == [archive]


def test_the_command_shows_the_archives_warnings(tmp_path, monkeypatch):
    archive = batch_of(history())
    archive.warnings.append("A column was left out.")
    monkeypatch.setattr("app.service.files.open_files", lambda *_: archive)
    result = CliRunner().invoke(cli, ["backtest", "archive", "--out", str(tmp_path / "f.csv")])
    assert "Warning: A column was left out." in result.stderr
