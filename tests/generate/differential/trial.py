"""One trained model, and the check of the tool against it."""

import io
import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .tables import Array, Dice

Run = subprocess.CompletedProcess[bytes]


@dataclass
class Trial:
    """A saved model, rows, and the trainer's values for them: one each, or one for each class."""

    model: Path
    rows: pd.DataFrame
    expected: Array
    tolerance: float
    settings: dict[str, Any]
    flags: list[str] = field(default_factory=list)
    """What the file cannot store, such as a marker for missing."""
    remedies: dict[str, list[str]] = field(default_factory=dict)
    """Words of a refusal that is in order, with the flags under which the values must hold."""
    may_refuse: str | None = None
    """Words of a refusal that is in order, and that no flag lifts."""
    failing: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Rows on which the trainer raises, each of which must be an error."""
    routes: list[str] = field(default_factory=list)
    """How the rows reach the tool; by default in one way, drawn at random."""

    def offer_levels(self, levels: dict[str, Any]) -> None:
        path = self.model.with_name("levels.json")
        path.write_text(json.dumps(levels), encoding="utf-8")
        self.remedies["--levels FILE.json"] = ["--levels", str(path)]

    def add_offset(self, offset: Array) -> None:
        self.rows = self.rows.assign(exposure=offset)
        self.flags += ["--offset", "exposure"]


def check(trial: Trial, tool: Path, dice: Dice) -> tuple[str, str | None]:
    """How the trial went, in a word or a few, and what is amiss if anything is."""
    routes = trial.routes or [dice.pick("csv", "semicolons", "parquet", "parquet", "transform")]
    rows = trial.rows[list(dice.numbers.permutation(trial.rows.columns))].reset_index(drop=True)
    outcomes = [_check_route(trial, tool, route, rows) for route in routes]
    return max(outcomes, key=lambda it: (it[0] == "fault", it[1] is not None))


def _check_route(
    trial: Trial, tool: Path, route: str, rows: pd.DataFrame
) -> tuple[str, str | None]:
    flags, remedies, outcome = list(trial.flags), dict(trial.remedies), "right"
    while (run := _run(tool, trial.model, route, rows, flags)).returncode:
        message = run.stderr.decode().strip()
        if trial.may_refuse and trial.may_refuse in message:
            return "refused as it must be", None
        # TRANSFORM has no types, and only a line at a time to tell 7.0 from 7 by.
        if route == "transform" and "--match loose" in message and "--match" not in flags:
            remedies["--match loose"] = ["--match", "loose"]
        words = next((words for words in remedies if words in message), None)
        if run.returncode != 1 or words is None:
            is_refusal = run.returncode == 1 and "damaged" not in message
            return "refused" if is_refusal else "fault", f"{route}: {message}"
        flags, outcome = flags + remedies.pop(words), "right with the remedy"
    actual = _values(run, route, trial.expected.ndim > 1)
    slack = trial.tolerance * np.maximum(1, np.abs(trial.expected))
    if actual.shape != trial.expected.shape:
        return "fault", f"{route}: the shape is {actual.shape}, not {trial.expected.shape}"
    wrong = np.unique(np.nonzero(~(np.abs(actual - trial.expected) <= slack))[0])
    if len(wrong):
        row, ours, theirs = (
            rows.iloc[wrong[0]].to_dict(),
            actual[wrong[0]],
            trial.expected[wrong[0]],
        )
        return (
            "fault",
            f"{route} {flags}: {len(wrong)} wrong rows; {row} gives {ours}, not {theirs}",
        )
    # Rows with gaps in the same columns mostly fail for the same reason.
    failing = trial.failing[~trial.failing.isna().duplicated()]
    for at in range(len(failing)):
        run = _run(tool, trial.model, route, failing[at : at + 1], flags)
        if run.returncode != 1 or b"feature '" not in run.stderr:
            row = failing.iloc[at].to_dict()
            return "fault", f"{route}: the trainer raises on {row}, but we say {run.stderr!r}"
    return outcome, None


def _run(tool: Path, model: Path, route: str, rows: pd.DataFrame, flags: list[str]) -> Run:
    command = [str(tool), "score", str(model), "--keep", "none"]
    if route == "parquet":
        content = rows.to_parquet()
    elif route == "transform":
        command = [str(tool), "transform", str(model), "--columns", ",".join(rows)]
        cells = rows.astype(str).where(rows.notna(), "\\N").itertuples(index=False)
        content = "".join("\t".join(map(str, row)) + "\n" for row in cells).encode()
    else:
        content = rows.to_csv(sep=";" if route == "semicolons" else ",").encode()
        command += ["--decimal", "point"] * (route == "semicolons")
    command += ["--probabilities", *flags]
    return subprocess.run(command, input=content, capture_output=True, check=False)


def _values(run: Run, route: str, has_classes: bool) -> Array:
    if route == "parquet":
        table = pd.read_parquet(io.BytesIO(run.stdout))
    else:
        separator = {"csv": ",", "semicolons": ";", "transform": "\t"}[route]
        header = None if route == "transform" else 0
        text = io.BytesIO(run.stdout)
        table = pd.read_csv(text, sep=separator, header=header, float_precision="round_trip")
    values: Array = (table.iloc[:, 2:] if has_classes else table.iloc[:, 0]).to_numpy(float)
    return values
