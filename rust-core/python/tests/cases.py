"""The fixtures: saved models, with rows and their trainers' own predictions."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scoredata
from pyarrow import csv

ROOT = Path(__file__).resolve().parents[3]
TOOL = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/scoredata"
FIXTURES = ROOT / "tests" / "fixtures"
NULL = "\\N"


class Case:
    """One folder, read as tests/src/case.rs reads it."""

    def __init__(self, name: str):
        self.name, self.folder = name, FIXTURES / name
        self.facts = json.loads((self.folder / "case.json").read_text())
        self.path = self.folder / self.facts["model_file"]

    def __repr__(self) -> str:
        return self.name

    def load(self, **overrides: Any) -> scoredata.Model:
        """The model, under the options with which the trainer's answers hold."""
        conventions = {"unseen": "missing", "null": "missing", "trees": "best"}
        options: dict[str, Any] = {} if self.facts.get("by_default") else conventions
        options |= dict(
            pair.split("=") for pair in self.facts.get("options", "").split("&") if pair
        )
        if self.facts.get("category_names_in_model") in ("absent", "corrupt"):
            options["levels"] = self.facts["categories"]
        if "prepare" in options:
            options["prepare"] = [self.folder / name for name in options["prepare"].split(",")]
        return scoredata.load(self.path, **options | overrides)

    def table(self, file: str = "rows.tsv", as_text: bool = False) -> pa.Table:
        """A table of the folder, in the types that its values suggest or else as strings."""
        names = (self.folder / file).read_text().split("\n")[0].split("\t")
        return csv.read_csv(
            self.folder / file,
            csv.ReadOptions(use_threads=False, column_names=names, skip_rows=1),
            csv.ParseOptions(delimiter="\t", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names if as_text else [], pa.string()),
                null_values=[NULL],
                strings_can_be_null=True,
            ),
        )

    def rows(self) -> pa.Table:
        """The rows. A category keeps its spelling, such as 07; booleans and times get their type."""
        features = self.facts.get("features", [])
        numeric = {feature["name"] for feature in features if feature["type"] == "numeric"}
        typed, text = self.table(), self.table(as_text=True)
        columns = [
            typed[at] if name in numeric or pa.types.is_boolean(typed[at].type) else text[at]
            for at, name in enumerate(text.column_names)
        ]
        return pa.table(columns, names=text.column_names)

    def check(self, found: Any, *columns: str, file: str = "expected.tsv") -> None:
        """Fails unless these are the trainer's numbers."""
        table = self.table(file, as_text=True)
        expected = np.array([table[name].to_pylist() for name in columns], dtype=float).T
        tolerance = 1e-5 if "xgb" in self.name or "onnx" in self.name else 1e-12
        tolerance = self.facts.get("tolerance", tolerance)
        expected = expected[:, 0] if len(columns) == 1 else expected
        assert found.shape == expected.shape
        np.testing.assert_allclose(found, expected, tolerance, tolerance)


CASES = [Case(folder.name) for folder in sorted(FIXTURES.iterdir()) if folder.is_dir()]
CASES = [case for case in CASES if "needs_types" not in case.facts]
