"""Finds how many features a group of trees may read before a walk beats its masks."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import builds
import numpy as np
import page
import xgboost

WIDTHS = [16, 64, 128, 256, 384, 512, 1024]
ROWS = 10_000
GROUP_TREES = 64
GROUPS = 4
# A mask covers the whole of such a tree, so it saves every step of the walk.
DEPTH = 5


class Point(NamedTuple):
    """One model: what an average group reads and saves, and a row's nanoseconds in each engine."""

    features: float
    steps: float
    mask_ns: float
    walk_ns: float
    chosen: str


def measure(width: int, scratch: Path) -> Point:
    """Train on columns that all matter equally, and time each engine on other rows."""
    random = np.random.default_rng(width)
    training, scored = random.normal(size=(2, ROWS, width)).round(2)
    names = [f"x{column}" for column in range(width)]
    data = xgboost.DMatrix(training, training.sum(axis=1), feature_names=names)
    settings = {"max_depth": DEPTH, "max_bin": 64, "eta": 0.05, "colsample_bytree": 0.25}
    booster = xgboost.train(settings, data, GROUPS * GROUP_TREES)
    booster.save_model(model := scratch / "model.json")
    np.savetxt(rows := scratch / "rows.tsv", scored, "%.2f", "\t", "\n", "\t".join(names), "", "")
    splits = booster.trees_to_dataframe().query("Feature != 'Leaf'")
    features = splits.groupby(splits["Tree"] // GROUP_TREES)["Feature"].nunique().mean()
    command = [builds.kernel_bench(), model, rows, "--only", "row", "--engine"]
    mask, walk, auto = (
        json.loads(subprocess.check_output([*map(str, command), engine]))
        for engine in ("mask", "walk", "auto")
    )
    steps = splits["Cover"].sum() / ROWS / GROUPS
    return Point(features, steps, mask["row_ns"], walk["row_ns"], auto["engine"])


def cells(point: Point) -> list[str]:
    """One line of the table."""
    numbers = [point.features, point.steps / point.features, point.mask_ns, point.walk_ns]
    return [*map(page.figure, numbers), f"`{point.chosen}`"]


def main() -> None:
    """Print the table."""
    argparse.ArgumentParser("tests/bench/run cost_rule", description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        lines = [cells(measure(width, Path(scratch))) for width in WIDTHS]
    header = ["Features a group", "Steps saved a feature", "`mask`, ns", "`walk`, ns", "Chosen"]
    print(page.table(header, lines), end="")


if __name__ == "__main__":
    main()
