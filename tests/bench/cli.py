"""Times `scoredata score` beside pandas with LightGBM, and `transform` beside H2O's POJO."""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import builds
import jvm_peers
import numpy as np
import page
import pandas as pd
import workloads
from case import FLOAT64, Case
from record import hardware
from tables import NULL
from timing import Array, best_pass, largest_difference
from workloads import WORKLOADS

FILE_ROWS = 2_000_000
PIPED_COPIES = 20
ROUNDS = 3


class Usage(NamedTuple):
    """What a process took, from its start to its end."""

    seconds: float
    cpu_seconds: float
    peak_bytes: float


def measured(command: list[str | Path], scratch: Path, stdin: bytes = b"") -> tuple[Usage, bytes]:
    """Run a program on pipes. GNU time starts it, as a child of ours would inherit our peak."""
    figures = scratch / "usage"
    timed = ["time", "--format=%e %U %S %M", f"--output={figures}", *command]
    process = subprocess.run(timed, input=stdin, capture_output=True, check=False)
    if process.returncode:
        raise SystemExit(process.stderr.decode())
    seconds, user, system, kibibytes = map(float, figures.read_text().split())
    return Usage(seconds, user + system, kibibytes * 1024), process.stdout


def check(scores: Array, expected: Array, peer: str) -> None:
    """End the run unless we gave the peer's score for every row."""
    if len(scores) != len(expected) or not largest_difference(scores, expected) <= FLOAT64:
        raise SystemExit(f"the scores are not those of {peer}")


def scores_in(path: Path) -> Array:
    """The column `score` of a CSV file."""
    return pd.read_csv(path, usecols=["score"])["score"].to_numpy()


def files(case: Case, count: int) -> str:
    """Score one CSV file into another, on all the cores that this process may use."""
    rows, scored = case.scratch / "flights.csv", case.scratch / "scored.csv"
    text = case.rows_file.read_text().replace("\t", ",").replace(NULL, "")
    header, *lines = text.splitlines(keepends=True)
    with rows.open("w") as file:
        file.write(header)
        file.writelines(islice(cycle(lines), count))
    cores = str(len(os.sched_getaffinity(0)))
    script = Path(__file__).with_name("score_with_pandas.py")
    peer, _ = measured([sys.executable, script, case.model, rows, scored, cores], case.scratch)
    expected, usages = scores_in(scored), {"pandas with LightGBM, writing the score": peer}
    ours: list[str | Path] = [builds.command_line_tool(), "score", case.model, rows, "-o", scored]
    for name, keep in [("the score", "none"), ("every column", "all")]:
        runs = [measured([*ours, "--keep", keep], case.scratch)[0] for _ in range(ROUNDS)]
        check(scores_in(scored), expected, "LightGBM")
        peak = max(run.peak_bytes for run in runs)
        usages[f"`scoredata score`, writing {name}"] = min(runs)._replace(peak_bytes=peak)

    def cells(usage: Usage) -> list[str]:
        by_clock, by_cpu = peer.seconds / usage.seconds, peer.cpu_seconds / usage.cpu_seconds
        ratios = ["", ""] if usage is peer else [f"**{by_clock:.1f}x**", f"{by_cpu:.1f}x"]
        return [page.figure(usage.seconds), *ratios, page.figure(usage.peak_bytes / 1e6)]

    return page.table(
        ["Program", "Rows", "Cores", "Seconds", "Ratio", "Ratio in CPU time", "Peak memory, MB"],
        ([name, f"{count:,}", cores, *cells(usage)] for name, usage in usages.items()),
    )


def transform(case: Case) -> str:
    """Pipe Hive's text through one thread, and give the POJO the same rows already encoded."""
    with jvm_peers.pojo(case) as score0:
        pojo_ns, expected = best_pass(score0, case.row_count, case.seconds)
    text = case.rows_file.read_bytes().split(b"\n", 1)[1] * PIPED_COPIES
    command: list[str | Path] = [builds.command_line_tool(), "transform", case.model]
    runs = [measured(command, case.scratch, text) for _ in range(ROUNDS)]
    scores = np.array(runs[0][1].split(), dtype=np.float64)
    check(scores, np.tile(expected.ravel(), PIPED_COPIES), "the POJO")
    ours, pojo = len(scores) / min(usage.cpu_seconds for usage, _ in runs), 1e9 / pojo_ns
    return page.table(
        ["Workload", "`transform`, rows a second", "POJO's `score0`, rows a second", "Ratio"],
        [[f"`{case.workload.name}`", *map(page.figure, (ours, pojo)), f"**{ours / pojo:.1f}x**"]],
    )


def main() -> None:
    """Run the chosen parts, and print their tables."""
    parts = {"score": WORKLOADS["lgb_500x31"], "transform": WORKLOADS["gbm_110x5"]}
    parser = argparse.ArgumentParser("tests/bench/run cli", description=__doc__)
    add = parser.add_argument
    add("--folder", type=Path, default=builds.ROOT / "target/bench/workloads", help="for models")
    add("--part", nargs="+", choices=parts, default=list(parts), help="default: both")
    add("--rows", type=int, default=FILE_ROWS, help="rows of the CSV file (%(default)s)")
    add("--publish", action="store_true", help="write into docs/benchmarks.md")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    workloads.build(folder, [parts[part] for part in arguments.part])
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.part:
            case = Case(parts[part], folder, Path(scratch))
            print(table := files(case, arguments.rows) if part == "score" else transform(case))
            if arguments.publish:
                page.publish(
                    part, f"{table}\n`tests/bench/run cli --part {part}`, on {hardware()}."
                )


if __name__ == "__main__":
    main()
