"""Has PMML evaluators score a written document.

Beside the usual files, `outputs.tsv` holds each output field. Its cell is `?` where the evaluators
differ.
"""

import json
import math
import random
from collections.abc import Callable
from importlib.metadata import version
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import jpmml_evaluator
import numpy as np
import pypmml
from fixture import Fixture, Run

from .elements import FIELDS, Document, dictionary, tag

Row = dict[str, Any]
ROWS = 50
PACKAGES = {"pypmml": "pypmml", "jpmml": "jpmml-evaluator"}


def text_of(document: Document, model: Element) -> str:
    definitions = tag("TransformationDictionary", *document.definitions)
    parts = tag("Header"), dictionary(), definitions, model
    root = tag("PMML", *parts, xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    ElementTree.indent(root, "")
    return ElementTree.tostring(root, "unicode") + "\n"


def evaluated(evaluator: Any, row: Row) -> Row:
    try:
        return dict(evaluator.evaluate(dict(row)))
    except jpmml_evaluator.JavaError as error:
        # So it says that no segment is for the row.
        if error.message != "Empty classification":
            raise
        return {}


def answers(judge: str, document: Document, rows: list[Row]) -> list[Row]:
    """Each row's output fields, and from JPMML its prediction too."""
    merged: list[Row] = [{} for _ in rows]
    known = json.dumps([{key: it for key, it in row.items() if it is not None} for row in rows])
    for member in document.members or [document.model]:
        text = text_of(document, member)
        if judge == "jpmml":
            evaluator = jpmml_evaluator.make_evaluator(text.encode(), lax=True)
            given = [evaluated(evaluator, row) for row in rows]
        else:
            given = json.loads(pypmml.Model.fromString(text).predict(known))
        for row, own in zip(merged, given, strict=True):
            row.update({key.removeprefix("of_"): it for key, it in own.items()})
    return merged


def agreed(given: list[Any]) -> Any:
    first, *others = (math.nan if it in (None, "NaN") else it for it in given)
    if isinstance(first, str):
        return first if all(it == first for it in others) else "?"
    return float(first) if np.allclose(others, first, 1e-13, 1e-13, equal_nan=True) else "?"


def make(run: Run, name: str, write: Callable[[random.Random, int], Document]) -> None:
    document, path = write(random.Random(run.seed), run.scale), run.model_path(name, "pmml")
    path.write_text(text_of(document, document.model), encoding="utf-8")

    frame = run.data[FIELDS] if document.has_gaps else run.data[FIELDS].dropna()
    frame = frame[: ROWS * run.scale].astype(object)
    if document.has_strangers:
        frame.loc[::5, "city"], frame.loc[::3, "plan"] = "elsewhere", "gold"
    records = frame.where(frame.notna(), None).to_dict("records")
    rows = [row | {"age": row["age"] and int(row["age"])} for row in records]
    given = {judge: answers(judge, document, rows) for judge in document.judges}
    by_row = list(zip(*given.values()))
    fields = [it.attrib["name"] for it in document.model.findall("Output/OutputField")]
    cells = [[agreed([it.get(key) for it in row]) for key in fields] for row in by_row]

    scores = np.array([row["amount"] for row in given[document.judges[-1]]])
    notes = {"by_default": True, "judges": list(document.judges)}
    trainer = PACKAGES[document.judges[0]]
    fixture = Fixture(path, trainer, version(trainer), "pmml", "regression", notes=notes)
    fixture.write_expected(scores)
    fixture.write_rows(frame)
    fixture.write_table("outputs.tsv", fields, cells)
