"""Times the Python package beside JPMML's `evaluateAll`, on one core and the same PMML forests.

JPMML is under the AGPL. It is installed under target/ on first use, and only run.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import builds
import numpy as np
import page
import pandas as pd
from record import hardware
from timing import Array, best_pass, clocked, largest_difference

FOLDER = builds.ROOT / "target/bench/pmml"
# sklearn2pmml refuses a newer scikit-learn.
PEERS = (
    "jpmml-evaluator==0.16.0 jpype1==1.8.1 sklearn2pmml==0.133.1 dill==0.4.1 scikit-learn==1.9.0"
)
FEATURES, TRAINING_ROWS, WARM_UP_ROWS = 20, 10_000, 5_000


def export(path: Path, task: str, arguments: argparse.Namespace) -> tuple[pd.DataFrame, Array]:
    """Write a random forest as sklearn2pmml does by default. Return new rows, and their scores."""
    from sklearn.datasets import make_friedman1
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn2pmml import sklearn2pmml

    matrix, values = make_friedman1(
        TRAINING_ROWS + arguments.rows, FEATURES, noise=1, random_state=1
    )
    frame = pd.DataFrame(matrix).add_prefix("x")
    kind = RandomForestRegressor if task == "regression" else RandomForestClassifier
    forest = kind(arguments.trees, max_depth=arguments.depth, max_features="sqrt", random_state=1)
    targets = values if task == "regression" else (values > np.median(values)).astype(int)
    forest.fit(frame[:TRAINING_ROWS], targets[:TRAINING_ROWS])
    sklearn2pmml(forest, str(path))
    rows = frame[TRAINING_ROWS:]
    return rows, forest.predict(rows) if task == "regression" else forest.predict_proba(rows)[:, 1]


def line(path: Path, task: str, arguments: argparse.Namespace) -> list[str]:
    """Each scorer's time from a data frame to its scores, which must be scikit-learn's."""
    import jpmml_evaluator
    import scoredata

    rows, expected = export(path, task, arguments)
    column = "y" if task == "regression" else "probability(1)"

    def jpmml(**settings: bool) -> Any:
        evaluator = jpmml_evaluator.make_evaluator(path, **settings)
        return lambda part: evaluator.evaluateAll(part, parallelism=1)[column].to_numpy()

    scorers = [scoredata.load(path).predict, jpmml()]
    scorers += [jpmml(transpile=True)] if arguments.transpile else []
    times = []
    for score in scorers:
        # The JVM compiles while it runs.
        for _ in range(3):
            score(rows[:WARM_UP_ROWS])
        run = clocked(lambda count, score=score: score(rows[:count]))
        ns, scores = best_pass(run, len(rows), arguments.seconds)
        if not largest_difference(scores, expected) <= 1e-12:
            raise SystemExit(f"scorer {len(times)} does not give scikit-learn's scores")
        times.append(ns)
    peers = (f"{page.figure(ns)} (**{page.figure(ns / times[0])}x**)" for ns in times[1:])
    return [
        f"{arguments.trees} trees of depth {arguments.depth}, {task}",
        page.figure(times[0]),
        *peers,
    ]


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser("tests/bench/run pmml", description=__doc__)
    add = parser.add_argument
    add("--trees", type=int, default=100, help="(%(default)s)")
    add("--depth", type=int, default=8, help="(%(default)s)")
    add("--rows", type=int, default=100_000, help="rows of a call (%(default)s)")
    add("--seconds", type=float, default=2, help="least time for each scorer (%(default)s)")
    add("--transpile", action="store_true", help="also time JPMML on the model compiled to Java")
    add("--package", type=Path, help="a folder that holds the package, in place of a build")
    add("--publish", action="store_true", help="write into docs/benchmarks.md")
    arguments = parser.parse_args()
    if not (FOLDER / "peers").exists():
        builds.install(FOLDER / "peers", *PEERS.split())
    sys.path[:0] = [str(FOLDER / "peers"), str(arguments.package or builds.python_package())]
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        lines = [
            line(Path(scratch, f"{it}.pmml"), it, arguments) for it in ("regression", "binary")
        ]
    header = ["Random forest", "`predict`, ns a row", "JPMML's `evaluateAll`, ns"]
    print(table := page.table(header + ["The same, transpiled"] * arguments.transpile, lines))
    if arguments.publish:
        page.publish("pmml", f"{table}\n`tests/bench/run pmml`, on {hardware()}.")


if __name__ == "__main__":
    main()
