"""Cover of the P10-P90 range of wet bulb, heat index and wind chill, against their formulas on the observations.

python -m benchmarks.felt DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from app.present.felt import formula_of
from app.present.options import Options
from app.present.quantities import FELT, quantity
from app.present.table import tabulate
from app.service.backtest_plan import Plan
from app.service.files import read_files
from app.weather.times import DAY
from benchmarks.archives import cover, print_table
from benchmarks.replays import Issue, replay

ARCHIVES = ("budva", "virginia")  # those that observe humidity and wind
PLAN = Plan(["temperature", "dew_point", "wind_speed"], retrain_every=28 * DAY)
NAMES = ("temperature", *FELT)
MATTERS = {"heat_index": lambda value: value >= 27, "wind_chill": lambda value: value <= 5}


def _cases(issue: Issue) -> pd.DataFrame:
    forecast = issue.member.forecast
    served = tabulate(forecast, forecast.issue_time, Options(variables=NAMES, hours=192), {}).steps.variables
    observed = {"temperature": issue.observed["temperature"]} | {
        name: formula_of(name, forecast.site)(*(issue.observed[need] for need in quantity(name).needs)) for name in FELT
    }
    columns = {key: np.concatenate([served[name].numbers[key] for name in NAMES]) for key in ("value", "p10", "p90")}
    return pd.DataFrame(columns | {"observed": np.concatenate(list(observed.values())), "name": np.repeat(NAMES, 192)})


def main(data: Path) -> None:
    rows = []
    for archive in ARCHIVES:
        issues = replay(read_files([data / archive]).histories({}), PLAN)
        cases = pd.concat([_cases(each) for by_time in issues.values() for each in by_time.values()]).dropna()
        for name, own in cases.groupby("name", sort=False):
            row = {"Archive": archive, "Variable": name, "Hours": f"{len(own):,}", "Cover": f"{cover(own):.1f}"}
            if name in MATTERS:
                some = own[MATTERS[name](own["value"])]
                row |= {"Hours that matter": f"{len(some):,}", "Their cover": f"{cover(some):.1f}"}
            rows.append(row)
    print_table("Cover in percent", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
