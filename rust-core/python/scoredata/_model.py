"""A loaded model."""

from __future__ import annotations

import copy
import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Union

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from . import _native
from ._fork import delaying_forks
from ._native import Error
from ._rows import rows_of

Path = Union[str, "os.PathLike[str]"]
Numbers = npt.NDArray[np.float64]
Files = dict[str, tuple[str, bytes]]
"""The SHA-256 and the content of each file, by name."""

# Python sees Ctrl-C between batches, so they start small and grow only while they are quick.
FIRST_BATCH_ROWS = 2_048
MOST_BATCH_ROWS = 32_768
QUICK_SECONDS = 0.05


def load(path: Path, **options: Any) -> Model:
    """Reads a model's file or folder. Nothing in it is run, not even in a pickle.

    The options are those of SQL, such as `unseen="missing"`. The option `class` is `class_`, names
    come as a list, and an option that names a JSON file, such as `levels`, also takes a dict.
    """
    return under(path, options)


def under(model: Model | Path, options: Mapping[str, Any]) -> Model:
    """The model of a file, or a loaded one, under these options as well as its own."""
    if isinstance(model, Model) and not options:
        return model
    name, own, held = model._source[:3] if isinstance(model, Model) else (os.fspath(model), [], {})
    added, files = {}, {}
    for key, value in options.items():
        if isinstance(value, Mapping):
            files[f"<{key}>"] = _held(json.dumps(dict(value), default=_plain).encode())
            value = f"<{key}>"
        if value is not None:
            added["class" if key == "class_" else key] = _text(key, value)
    named = _native.Argument(name, list(added.items())).file_names()[1:]
    for file in files.keys() - named:
        raise Error(f"the option {file[1:-1]} takes no dict")
    settings = list((dict(own) | added).items())
    for file in _native.Argument(name, settings).file_names():
        if file not in files:
            is_held = file in held and file not in named
            files[file] = held[file] if is_held else _held(_native.read(file))
    return Model(name, settings, files)


class Model:
    """A model under its options, from `load`. Threads can share it, and it pickles with its files.

    Rows come as a pandas or Polars DataFrame, an Arrow table or stream, or a dict of columns, which
    bind by name; or as a matrix, which binds by position. A result that is NULL in SQL is NaN.
    """

    def __init__(
        self, name: str, settings: list[tuple[str, str]], files: Files, doubts_padding: bool = False
    ):
        self._source = (name, settings, files, doubts_padding)
        self._argument = _native.Argument(name, settings, doubts_padding)
        self._info: dict[str, Any] | None = None
        with delaying_forks():
            self._scorer = self._argument.load(files)

    def __reduce__(self) -> tuple[type[Model], tuple[object, ...]]:
        return Model, self._source

    def __repr__(self) -> str:
        return f"<scoredata.Model {self._source[0]!r}: {self.info['format']}, {self.info['task']}>"

    @property
    def info(self) -> dict[str, Any]:
        """What `scoredata_info` returns."""
        # Before Python 3.12, cached_property holds a lock, which a fork would copy.
        if self._info is None:
            self._info = dict(json.loads(self._scorer.info()))
        return self._info

    @property
    def features(self) -> list[str]:
        """The features, in the model's order."""
        return [feature["name"] for feature in self.info["features"]]

    @property
    def reasons(self) -> list[str]:
        """What `explain` has a column for: the features, or the `groups` of them."""
        return self._scorer.reasons()

    @property
    def labels(self) -> list[str]:
        """The classes, in the order of `predict_proba`; none unless the model is a classifier."""
        return list(self.info["labels"])

    def predict(self, rows: Any) -> Numbers:
        """What the SQL function `scoredata` returns for each row.

        That is the value of a regression, the positive class's probability, or the class index of
        a multiclass model. A model with several outputs gives a column for each.
        """
        scores = _matrix(list(self._run(rows)), first=0)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, rows: Any) -> Numbers:
        """A column of probabilities for each of `labels`."""
        return _matrix(self._classify(rows), first=2)

    def predict_label(self, rows: Any) -> npt.NDArray[np.object_]:
        """Each row's class by the trainer's own rule, as a string or None."""
        labels = [batch[1].to_numpy(zero_copy_only=False) for batch in self._classify(rows)]
        return np.concatenate(labels)

    def explain(self, rows: Any) -> Numbers:
        """SHAP values: a column for each of `reasons`, then the bias.

        A contribution that `top` or `direction` leaves out is NaN.
        """
        return _matrix(list(self._run(rows, explain=True)), first=len(self.info["outputs"]))

    def prepared(self, rows: Any) -> dict[str, Numbers]:
        """The columns that the final estimator is fed, by name. `pd.DataFrame` takes the result."""
        shown = copy.copy(self)
        shown._argument = self._argument.showing_prepared()
        with delaying_forks():
            shown._scorer = shown._argument.load(self._source[2])
        batches, first = list(shown._run(rows)), len(self.info["outputs"])
        names = [name.removeprefix("prepared_") for name in batches[0].schema.names[first:]]
        return dict(zip(names, _matrix(batches, first).T))

    def _classify(self, rows: Any) -> list[pa.RecordBatch]:
        self._scorer.check_one_output()
        if not self.labels:
            raise Error(f"the model has no classes: its task is {self.info['task']}; use predict")
        return list(self._run(rows, probabilities=True))

    def _for_spark(self) -> Model:
        """The same model, for a host that passes a CHAR as a padded string."""
        return Model(*self._source[:3], doubts_padding=True)

    def _check_order(self, names: Sequence[str | None]) -> None:
        self._argument.check_order(self._source[2], list(names))

    def _bind(self, data: Any) -> pa.Table:
        rows = rows_of(data)
        positions = self._scorer.bind(rows.names, rows.width)
        for names in rows.orders:
            self._check_order(names)
        return rows.table(positions)

    def _scorer_for(self, table: pa.Table) -> _native.Scorer:
        """A pipeline whose file leaves its types open computes in those of the bound columns."""
        with delaying_forks():
            typed = self._argument.load_typed(self._scorer, table.schema, self._source[2])
        return typed or self._scorer

    def _run(
        self, rows: Any, probabilities: bool = False, explain: bool = False
    ) -> Iterator[pa.RecordBatch]:
        table, done, size = self._bind(rows), 0, 1 if explain else FIRST_BATCH_ROWS
        scorer = self._scorer_for(table)
        if explain:
            with delaying_forks():
                scorer.prepare_explanations()
        if table.num_rows == 0:
            # No rows still make one batch, which is checked and gives the result its width.
            empty = [pa.nulls(0, kind) for kind in table.schema.types]
            yield scorer.run(pa.record_batch(empty, table.schema), 0, probabilities, explain)
        for chunk in table.to_batches():
            while chunk.num_rows:
                batch, chunk, start = chunk[:size], chunk[size:], time.perf_counter()
                yield scorer.run(batch, done, probabilities, explain)
                done += batch.num_rows
                if time.perf_counter() - start < QUICK_SECONDS:
                    size = min(max(size, 4 * batch.num_rows), MOST_BATCH_ROWS)


def _matrix(batches: list[pa.RecordBatch], first: int) -> Numbers:
    """The columns from `first` on."""
    table = pa.Table.from_batches(batches)
    matrix = np.empty((table.num_rows, table.num_columns - first), order="F")
    for position, column in enumerate(table.columns[first:]):
        matrix[:, position] = column.to_numpy()
    return matrix


def _held(content: bytes) -> tuple[str, bytes]:
    return hashlib.sha256(content).hexdigest(), content


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values as JSON can hold them."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _text(key: str, value: Any) -> str:
    """An option's value as SQL writes it."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if np.ndim(value) == 0:
        return str(value)
    items = [_text(key, item) for item in value]
    if any("," in item for item in items):
        raise Error(f"the option {key} takes no name with a comma in it")
    return ",".join(items)
