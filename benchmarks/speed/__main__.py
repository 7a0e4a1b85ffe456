"""Every speed figure, each beside its baseline in the same run. Run it on an otherwise idle machine.

python -m benchmarks.speed DATA_FOLDER [PART...] [--sites 1000] [--keep FOLDER]
"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from app.service.pool import use_one_thread
from benchmarks.archives import print_table
from benchmarks.speed.figures import Bench

PARTS = ("serving", "routes", "training", "issuing", "importing", "starting", "growth", "cluster")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument("--sites", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="keep the stores and the rival's environment here, for the next run")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    use_one_thread()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((arguments.keep or Path(scratch)).resolve(), arguments.data.resolve(), arguments.sites)
        bench.folder.mkdir(parents=True, exist_ok=True)
        for part in arguments.parts or PARTS:
            print_table(part, [each.row() for each in import_module(f"benchmarks.speed.{part}").figures(bench)])


if __name__ == "__main__":
    main()
