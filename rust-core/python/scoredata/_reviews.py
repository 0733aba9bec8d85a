"""The tool's `audit`, `evaluate` and `compare`, on frames. Each returns the tool's JSON as a dict."""

from __future__ import annotations

import json
import os
import pathlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from . import _native
from ._fork import delaying_forks
from ._model import Model, Path, under
from ._native import Error
from ._rows import Rows, rows_of

Report = dict[str, Any]

# Python sees Ctrl-C between batches. Their size is fixed, since it decides the last digits of a sum.
BATCH_ROWS = 4_096


class Breach(Error):
    """A gate has failed. `breaches` says why, and `report` is the whole result."""

    __module__ = "scoredata"

    def __init__(self, breaches: Sequence[str], report: Report):
        super().__init__("; ".join(breaches))
        self.breaches, self.report = list(breaches), report

    def __reduce__(self) -> tuple[type[Breach], tuple[object, ...]]:
        return Breach, (self.breaches, self.report)


def audit(
    model: Model | Path,
    rows: Any,
    *,
    fail_on: str | None = None,
    save: Path | None = None,
    **options: Any,
) -> Report:
    """Checks how well the rows fit a model. Other keywords are the options of `load`.

    The result serves as the option `baseline` of a later audit, and `save` writes it to a file
    that does so in SQL too. With `fail_on="fault"` a fault raises `Breach`, and with
    `fail_on="notice"` a notice does too.
    """
    if fail_on not in (None, "fault", "notice"):
        raise Error(f"fail_on takes 'fault' or 'notice', not {fail_on!r}")
    loaded = under(model, options)
    if save is not None and _is_read(save, loaded):
        raise Error(f"save would replace {os.fspath(save)}, which the audit reads")
    text, _ = _run([loaded], rows, _Beside(), _native.Review.audit)
    if save is not None:
        pathlib.Path(save).write_text(text + "\n", encoding="utf-8")
    report: Report = json.loads(text)
    breaches = report["findings"][: report["faults"]] if fail_on else []
    return _gated(report, breaches + (report["notices"] if fail_on == "notice" else []))


def evaluate(
    model: Model | Path,
    rows: Any,
    label: Any,
    *,
    weight: Any = None,
    by: Any = None,
    limits: Mapping[str, float | str] | None = None,
    **options: Any,
) -> Report:
    """Measures a model against the true labels. Other keywords are the options of `load`.

    `label`, `weight` and `by` are each a column's name, or one value for each row, in their order.
    `limits` holds the worst value that a measure may have, as in `{"auc": 0.8}`. One that all rows
    or any group do not keep raises `Breach`.
    """
    beside, written = _Beside(label, weight, by), _written(limits)
    if (names := beside.names) is None:
        raise Error("evaluate needs a label: a column's name, or a value for each row")
    text, breaches = _run(
        [under(model, options)],
        rows,
        beside,
        lambda it: _native.Review.evaluate(it, names, written),
    )
    return _gated(json.loads(text), breaches)


def compare(
    old: Model | Path,
    new: Model | Path,
    rows: Any = None,
    label: Any = None,
    *,
    weight: Any = None,
    by: Any = None,
    limits: Mapping[str, float | str] | None = None,
    **options: Any,
) -> Report:
    """Says what changes when `new` replaces `old`: in their files, and on the rows if there are any.

    With a `label`, the key `measures` holds both models' measures and their difference. `limits`
    holds the most that a figure may be, as in `{"labels_changed": "2%", "worse_auc": 0.005}`. Other
    keywords are options for both models; `load` a model to give it options of its own.
    """
    beside, written = _Beside(label, weight, by), _written(limits)
    if label is None and (weight is not None or by is not None):
        raise Error("weight and by apply to the measures, which need a label")
    if label is not None and rows is None:
        raise Error("a label needs rows")

    def start(was: _native.Scorer, now: _native.Scorer) -> _native.Review:
        return _native.Review.compare(was, now, beside.names, written)

    models = [under(old, options), under(new, options)]
    if rows is not None:
        text, breaches = _run(models, rows, beside, start)
    else:
        with delaying_forks():
            review = start(models[0]._scorer, models[1]._scorer)
        text, breaches = review.finish(has_rows=False)
    return _gated(json.loads(text), breaches)


class _Beside:
    """The label, the weight and the groups, each given by its name or by its values."""

    def __init__(self, label: Any = None, weight: Any = None, by: Any = None):
        self._values: dict[str, Any] = {}
        self._named: list[str] = []
        self.by = None if by is None else self._name("by", by)
        weight = None if weight is None else self._name("weight", weight)
        self.names = None if label is None else (self._name("label", label), weight, self.by)

    def _name(self, role: str, given: Any) -> str:
        if isinstance(given, (str, int)):
            self._named.append(str(given))
            return str(given)
        self._values[f"<{role}>"] = given
        return f"<{role}>"

    def features(self, rows: Rows, model: Model) -> Rows:
        """The columns that a model is offered. By position, those that are named here are left out."""
        if rows.names is None or dict(model._source[1]).get("bind", "").lower() != "position":
            return rows
        inputs = {name.lower() for name in model.features}
        names = [it for it in self._named if it != self.by or it.lower() not in inputs]
        taken = {_native.find_column(rows.names, name) for name in names}
        kept = [at for at in range(rows.width) if at not in taken]
        return Rows([rows.names[at] for at in kept], len(kept), lambda at: rows.column(kept[at]))

    def column(self, rows: Rows, name: str, count: int) -> pa.Array | pa.ChunkedArray:
        """One of the three, which must have `count` values."""
        if name in self._values:
            column = Rows([name], 1, lambda _: self._values[name]).column(0)
        elif rows.names is None:
            raise Error(f"the rows have no names, so none is {name!r}; pass its values instead")
        else:
            column = rows.column(_native.find_column(rows.names, name))
        if name == self.by:
            column = _named_bands(column)
        if len(column) != count:
            raise Error(f"there are {count} rows, but {name} has {len(column)} values")
        return column


def _named_bands(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """pandas' intervals and periods as the text that it prints for them."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if getattr(kind, "extension_name", "") not in ("pandas.interval", "pandas.period"):
        return column

    def named(values: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(values.type):
            return named(values.dictionary).take(values.indices)
        texts = kind.to_pandas_dtype().__from_arrow__(values).astype("string")
        return pa.array(texts.to_numpy(object, na_value=None), pa.string())

    chunks = [column] if isinstance(column, pa.Array) else column.chunks
    return pa.chunked_array([named(it) for it in chunks], pa.string())


def _run(
    models: Sequence[Model], data: Any, beside: _Beside, start: Callable[..., _native.Review]
) -> tuple[str, list[str]]:
    """The JSON and the breaches of the review that `start` makes of the models' scorers."""
    rows = rows_of(data)
    tables = [model._bind(beside.features(rows, model)) for model in models]
    scorers = [model._scorer_for(table) for model, table in zip(models, tables)]
    with delaying_forks():
        review = start(*scorers)
    count = tables[0].num_rows
    columns = [column for table in tables for column in table.columns]
    columns += [beside.column(rows, name, count) for name in review.columns]
    if any(len(column) != count for column in columns):
        raise Error("the columns differ in length")
    table = pa.table(columns, names=[""] * len(columns))
    # No rows still make one batch, so that the types and the options' files are checked.
    empty = pa.record_batch([pa.nulls(0, kind) for kind in table.schema.types], table.schema)
    for batch in table.to_batches(BATCH_ROWS) or [empty]:
        review.add(batch)
    return review.finish(has_rows=True)


def _written(limits: Mapping[str, float | str] | None) -> list[str]:
    """The limits as the tool's flag takes them."""
    if limits is not None and not isinstance(limits, Mapping):
        raise TypeError('limits takes a dict, such as {"auc": 0.8}')
    return [f"{name}={limit}" for name, limit in (limits or {}).items()]


def _is_read(path: Path, model: Model) -> bool:
    names = [name for name in model._source[2] if os.path.exists(name)]
    return os.path.exists(path) and any(os.path.samefile(path, name) for name in names)


def _gated(report: Report, breaches: Sequence[str]) -> Report:
    if breaches:
        raise Breach(breaches, report)
    return report
