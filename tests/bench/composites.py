"""Times models that are made of several, each beside a simpler one of as many trees a row."""

import argparse
import json
import pickle
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import builds
import numpy as np
import page
import pandas as pd
import tables
from case import FLOAT32, ROWS
from record import hardware
from sklearn.ensemble import RandomForestRegressor, StackingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor
from tables import FEATURES, TARGET, TRAINING_FLIGHTS
from timing import Array, largest_difference
from workloads import FOREST_FLIGHTS
from xgboost import XGBRegressor

SEGMENTS = 20
FIGURES = ("batch_ns", "columns_ns", "row_ns")


def measure(saved: Any, rows: pd.DataFrame, expected: Array, *flags: str) -> list[float]:
    """The kernel's figures for a pickle, whose scores must be the trainer's."""
    with tempfile.TemporaryDirectory() as scratch:
        model, table, scores = (Path(scratch, name) for name in ("model.pkl", "rows", "scores"))
        model.write_bytes(pickle.dumps(saved))
        tables.write(rows, table)
        command = [builds.kernel_bench(), model, table, "--seconds", 1, "--scores", scores, *flags]
        figures = json.loads(subprocess.check_output(list(map(str, command))))
        if not largest_difference(np.loadtxt(scores), expected) <= FLOAT32:
            raise SystemExit("the scores are not the trainer's")
    return [figures[name] for name in FIGURES]


def line(title: str, ours: list[float], simpler: list[float]) -> list[str]:
    """Each time, with its multiple of the simpler model's."""
    pairs = zip(ours, simpler, strict=True)
    return [title, *(f"{page.figure(ns)} (**{ns / other:.2f}x**)" for ns, other in pairs)]


def stacks(training: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    """The same forest under two final estimators."""
    forest = RandomForestRegressor(max_depth=10, max_features=0.3, random_state=1)
    times = []
    for final in (DecisionTreeRegressor(max_depth=3), LinearRegression()):
        stack = StackingRegressor([("forest", forest)], final, cv=2)
        stack.fit(training[FEATURES], training[TARGET])
        times.append(measure(stack, rows, stack.predict(rows)))
    return line("A forest stacked under a small tree, beside the same under a linear model", *times)


def segments(training: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    """Each row has a random segment."""
    models = {
        key: XGBRegressor(n_estimators=300, learning_rate=0.05).fit(own[FEATURES], own[TARGET])
        for key, own in training.groupby(np.arange(len(training)) % SEGMENTS)
    }
    keys, expected = (
        np.random.default_rng(1).integers(SEGMENTS, size=len(rows)),
        np.zeros(len(rows)),
    )
    for key, model in models.items():
        expected[keys == key] = model.predict(rows[keys == key])
    return line(
        f"{SEGMENTS} segments in random order, beside one of their models",
        measure(models, rows.assign(part=keys), expected, "--segment", "part"),
        measure(models[0], rows, models[0].predict(rows)),
    )


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser("tests/bench/run composites", description=__doc__)
    parser.add_argument("--publish", action="store_true", help="write into docs/benchmarks.md")
    arguments = parser.parse_args()
    flights = tables.ranked(tables.flights())
    rows = flights.loc[tables.held_out()[:ROWS], FEATURES]
    lines = [
        stacks(flights.head(FOREST_FLIGHTS), rows),
        segments(flights.head(TRAINING_FLIGHTS), rows),
    ]
    header = ["Model", "A batch, ns", "From raw columns, ns", "One row, ns"]
    print(table := page.table(header, lines), end="")
    if arguments.publish:
        page.publish("composites", f"{table}\n`tests/bench/run composites`, on {hardware()}.")


if __name__ == "__main__":
    main()
