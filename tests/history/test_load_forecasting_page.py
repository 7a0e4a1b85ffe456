"""The page for load forecasters, run as it is written. Only its port is changed."""

import re
import shlex
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from tests.support.processes import SITECAST, answering, environment, free_port, run

PAGE = Path(__file__).parents[2] / "docs" / "load-forecasting.md"


def test_it_leads_from_nothing_to_a_frame_of_day_ahead_zone_temperatures(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    port, names = free_port(), {}
    env = environment(now="2025-04-20T10:00Z")  # the clocks went forward on 30 March
    page = PAGE.read_text().replace("8000", str(port))
    with ExitStack() as running:
        for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
            if language == "python":
                exec(code, names)
                continue
            for program, *arguments in map(shlex.split, code.splitlines()):
                assert (language, program) == ("sh", "sitecast")
                if arguments[0] == "serve":
                    running.enter_context(answering([SITECAST, *arguments], port, env=env, cwd=tmp_path))
                else:
                    run(*arguments, env=env, cwd=tmp_path)

    frame, hour = names["frame"], pd.Timedelta(hours=1)
    assert set(frame.index.diff().dropna()) == {hour}
    assert (str(frame.index[0]), str(frame.index[-1])) == ("2025-02-20 00:00:00+01:00", "2025-04-21 23:00:00+02:00")
    made = pd.to_datetime(frame.issue_time).dt.tz_convert("Europe/Vienna").dt.tz_localize(None)
    assert set(frame.index.tz_localize(None).normalize() - made) == {15 * hour}
    assert set(frame.origin) == {"hindcast"}
    assert frame.value.notna().all()
    known = frame.dropna()
    assert len(known) == len(frame) - 35
    assert 0.7 < known.observed.between(known.p10, known.p90).mean() < 0.95
    assert names["errors"]["value"] < names["errors"]["raw"]
    assert names["ahead"].value.count() == 48
    assert set(names["ahead"]) <= set(names["past"])
