"""Writes the stored format: a zip of the nodes as JSON, and of the fitted objects as plain data."""

from __future__ import annotations

import hashlib
import io
import json
import pickle
import types
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._model import Model
from .hooks import LIBRARIES, package_of
from .lookups import Table
from .tape import Node, State, node
from .values import Value

VERSION = 1
PLAIN = LIBRARIES | {"numpy", "scipy", "pandas", "pyarrow", "builtins", "collections", "copyreg"}
PLAIN |= {"datetime", "decimal", "_codecs", "_loss"}
OF_TRAINING = """oob_decision_function_ oob_prediction_ _sample_weight _seeds cv cv_results_ groups
    all_cv_results_ param_grid param_distributions best_params_ optimizer_results_ optimizers_
    named_estimators_ cv_values_ outliers_ callbacks memory train_set valid_sets _sample_indices
    sample_indices_ _init_model"""
"""Attributes that no prediction needs, and that may hold something of each row of training."""


@dataclass(frozen=True)
class Columns:
    """The step that stands for the traced ones in a pickled pipeline."""

    frame: Node


class _Pickler(pickle._Pickler):
    """Of the user's own classes, functions and objects it writes only the names."""

    write: Any

    def __init__(self, file: io.BytesIO, places: dict[Node, int]):
        super().__init__(file, protocol=4)
        self._places = places

    def _instance(self, module: str, name: str) -> None:
        self.write(
            pickle.GLOBAL + f"{module}\n{name}\n".encode() + pickle.EMPTY_TUPLE + pickle.NEWOBJ
        )

    def save(self, obj: Any, save_persistent_id: bool = True) -> None:
        obj = vars(obj).get("_real", obj) if isinstance(obj, type) else obj
        obj = obj.view(np.ndarray) if isinstance(obj, Table) else obj
        is_named = isinstance(obj, (type, types.FunctionType, types.MethodType))
        kind: Any = obj if is_named else type(obj)
        if isinstance(obj, Columns):
            self._instance("scoredata", "Columns")
            self.save({"node": self._places[obj.frame]})
            self.write(pickle.BUILD)
        elif package_of(kind) not in PLAIN or "<" in kind.__qualname__:
            self._instance(str(kind.__module__), kind.__name__)
        elif isinstance(obj, type) and package_of(obj) in {"pandas", "scipy", *LIBRARIES}:
            # While a step is traced, the name of such a class may lead to its replacement.
            self.write(pickle.GLOBAL + f"{obj.__module__}\n{obj.__qualname__}\n".encode())
        elif isinstance(obj, (types.SimpleNamespace, pd.Interval)):
            self.save(str(obj))
        else:
            super().save(obj, save_persistent_id)  # type: ignore[misc]

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type) or package_of(type(obj)) not in LIBRARIES:
            return NotImplemented
        reduced: list[Any] = list(obj.__reduce_ex__(4))
        if reduced[2:] and type(state := reduced[2]) is dict:
            reduced[2] = {name: it for name, it in state.items() if name not in OF_TRAINING.split()}
        return tuple(reduced)


def stored_type(value: Value) -> str:
    if value.kind in ("text", "time"):
        return value.kind
    return str(value.number_type.name)


def needed(roots: Iterable[Node]) -> set[Node]:
    found, pending = set(), list(roots)
    while pending:
        if (own := pending.pop()) not in found:
            found.add(own)
            pending += own.of
    return found


@dataclass(frozen=True)
class Writer:
    """Makes files that take these raw columns."""

    columns: Sequence[tuple[str, Value]]
    algorithm: str = ""

    def content(
        self,
        last: Node,
        checks: Iterable[Node] = (),
        options: Sequence[tuple[str, str]] = (),
        facts: Mapping[str, object] | None = None,
    ) -> bytes:
        wanted = needed([last, *checks])
        nodes = [*(it for it in State.tape.nodes.values() if it in wanted and it is not last), last]
        places, parts = {it: at for at, it in enumerate(nodes)}, list[Any]()
        entries = []
        for it in nodes:
            numbers = [len(parts)] if it.part is not None else it.numbers
            parts += [] if it.part is None else [it.part]
            entry = {
                "op": it.op,
                "of": [places[own] for own in it.of],
                "numbers": [repr(own).removesuffix(".0") for own in numbers],
                "texts": it.texts,
            }
            entries.append(
                json.dumps({key: own for key, own in entry.items() if own}, ensure_ascii=False)
            )
        columns = [
            (name, stored_type(it) if it.node in wanted else "unused") for name, it in self.columns
        ]
        head = {
            "version": VERSION,
            "algorithm": self.algorithm,
            "columns": columns,
            "options": options,
            **(facts or {}),
        }
        manifest = (
            json.dumps(head, ensure_ascii=False)[:-1]
            + ', "nodes": [\n'
            + ",\n".join(entries)
            + "\n]}\n"
        )
        pickled, file = io.BytesIO(), io.BytesIO()
        _Pickler(pickled, places).dump(parts)
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in (
                ("scoredata.json", manifest.encode()),
                ("parts.pkl", pickled.getvalue()),
            ):
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
        return file.getvalue()

    def probe(self, values: Sequence[Node]) -> Model:
        """A model whose outputs are some values."""
        # The constant keeps a lone value's results a matrix.
        return loaded(self.content(node("regression", *values, node("number", numbers=[0]))))


def loaded(content: bytes) -> Model:
    return Model("the export", [], {"the export": (hashlib.sha256(content).hexdigest(), content)})
