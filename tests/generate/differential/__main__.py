"""Trains random models, and checks that the tool gives their trainers' values or a remedy.

cd tests/generate && python -m differential ../../target/release/scoredata
"""

import argparse
import importlib
import sys
import tempfile
import warnings
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from .tables import Dice
from .trial import check

TRAINERS = ["xgboost", "lightgbm", "catboost", "onnx", "h2o", "sklearn", "libraries", "pycaret"]
USUAL = [trainer for trainer in TRAINERS if trainer not in ("h2o", "libraries", "pycaret")]
MOST_REFUSED = 0.02


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("trainers", nargs="*", default=USUAL, help=", ".join(TRAINERS))
    parser.add_argument("--models", type=int, default=40, help="for each trainer")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first model")
    parser.add_argument("--keep", type=Path, help="a folder in which the models stay")
    options = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    faults = 0
    for trainer in options.trainers:
        draw = importlib.import_module(f"{__package__}.{trainer}_trials").draw
        outcomes: Counter[str] = Counter()
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            if trainer == "h2o":
                stack.enter_context(
                    importlib.import_module("h2o_fixtures.cluster").running(scratch)
                )
            for seed in range(options.first, options.first + options.models):
                folder = (options.keep or scratch) / f"{trainer}{seed}"
                folder.mkdir(parents=True, exist_ok=True)
                dice = Dice(TRAINERS.index(trainer), seed)
                trial = draw(dice, folder)
                outcome, fault = check(trial, options.tool.resolve(), dice)
                outcomes[outcome] += 1
                if options.keep:
                    trial.rows.to_parquet(folder / "rows.parquet")
                if fault:
                    print(
                        f"{trainer} --first {seed}: {outcome}: {fault}\n  {trial.settings}",
                        flush=True,
                    )
        print(
            f"{trainer}: " + ", ".join(f"{count} {word}" for word, count in outcomes.most_common())
        )
        faults += outcomes["fault"] + (outcomes["refused"] > MOST_REFUSED * options.models)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
