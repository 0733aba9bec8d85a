"""The fitted objects that the library reads itself. Each becomes a node that calls it."""

from __future__ import annotations

import copy
import sys
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._native import Error
from . import numbers, operations, tables
from .arrays import Array, Sparse
from .columns import Column
from .frames import Frame
from .hooks import LIBRARIES, Shape, package_of
from .tape import Node, node, refuse, watched_by
from .values import OBJECT, Value, choose, lift, typed
from .writer import Writer, stored_type


@dataclass
class Checkpoint:
    """The traced columns that a fitted object is given, for the proof to compare."""

    instance: Any
    method: str | None
    turn: int
    columns: list[tuple[int, str, Value]] = field(default_factory=list)


def as_library_class(instance: Any) -> Any:
    """An object of the user's subclass, when it calls the method that it inherits."""
    kind = next(it for it in type(instance).__mro__ if package_of(it) in LIBRARIES)
    if kind is not type(instance):
        instance = copy.copy(instance)
        instance.__class__ = kind
    return instance


def names_of(given: Any) -> list[str]:
    if isinstance(given, (Frame, Column)):
        return [str(it) for it in (given.columns if isinstance(given, Frame) else [given.name])]
    return [f"x{at}" for at in range(len(given._cells()))]


def cells_for(instance: Any, given: Any) -> list[Value]:
    """The columns as the object's reader takes them."""
    cells, package = given._cells(), package_of(type(instance))
    cells = [numbers.as_number(it) if it.parts else it for it in cells]
    if package == "catboost":
        for at in instance.get_cat_feature_indices():
            cells[at] = (
                cells[at] if cells[at].kind == "text" else operations.as_text(cells[at].plain)
            )
    if package == "xgboost" and any(it.is_category for it in cells):
        # XGBoost stores no levels before release 3.1, and some later ones damage those that are not
        # ASCII. It then takes a category's codes.
        is_old = [int(it) for it in sys.modules[package].__version__.split(".")[:2]] < [3, 1]
        levels = [it.dtype.categories if it.is_category else None for it in cells]
        odd = [it is not None and not "".join(map(str, it)).isascii() for it in levels]
        is_damaged = any(odd) and not is_read(instance, given, cells, "predict")
        for at, it in enumerate(cells):
            if it.is_category and (is_old or is_damaged and odd[at]):
                cells[at] = tables.replaced(tables.codes(it), {-1: np.nan})
    return cells


def frame_node(given: Any, cells: list[Value]) -> Node:
    columns = []
    for name, it in zip(names_of(given), cells):
        node("operands", it.node)
        if it.kind == "span":
            refuse(f"the column {name!r} holds durations", "Make numbers of them, as with dt.days")
        is_object = it.dtype == OBJECT and it.kind not in ("text", "time")
        columns.append(
            node("column", it.node, texts=[name, "object" if is_object else stored_type(it)])
        )
    layout = (
        "table" if isinstance(given, Frame) else "sparse" if isinstance(given, Sparse) else "array"
    )
    return node(layout, *columns)


def is_read(step: Any, given: Any, cells: list[Value], method: str = "transform") -> bool:
    """Whether the library reads a step that is given such columns."""
    inputs = [replace(it, node=node("input", numbers=[at])) for at, it in enumerate(cells)]
    called = node(method, frame_node(given, inputs), part=step)
    writer = Writer([(str(at), it) for at, it in enumerate(inputs)])
    try:
        with watched_by(None):
            writer.probe([node("is_missing", node("result", called, numbers=[0]))])
    except Error as error:
        Unread.reason = str(error).removeprefix("the export: ")
        return False
    return True


class Unread:
    """Why the library did not read the last step that it was asked about."""

    reason = ""


def results(called: Node, shape: Shape, op: str = "result", first: int = 0) -> list[Value]:
    made = (node(op, called, numbers=[first + at]) for at in range(len(shape.types)))
    return [it if it.kind == "other" else it.at(own) for own, it in zip(made, shape.types)]


def classes(called: Node, instance: Any) -> list[Value]:
    return [tables.from_codes(node("class", called, numbers=[0]), list(instance.classes_))]


def dressed(cells: list[Value], shape: Shape, mask: Node | None) -> Any:
    """Some values in the container and the types that the live step gave."""
    if len(cells) != len(shape.types):
        refuse(
            f"it gives {len(shape.types)} columns on the real rows, but {len(cells)} are traced, so its columns depend on the rows at hand",
            "Reindex to the columns of training",
        )
    if shape.layout in ("frame", "series"):
        return (
            Frame(shape.names, cells, mask)
            if shape.layout == "frame"
            else Column(cells[0], shape.names[0], mask)
        )
    cells = [it if it.dtype == own.dtype else _as(it, own) for it, own in zip(cells, shape.types)]
    return (
        Sparse(cells) if shape.layout == "sparse" else Array.of(cells, mask, shape.layout == "flat")
    )


def _as(value: Value, wanted: Value) -> Value:
    if wanted.dtype == OBJECT or value.kind in ("time", "span"):
        return replace(value, dtype=wanted.dtype)
    # A gap makes floats of integers, so the real rows' integers say nothing of other rows.
    is_whole = wanted.kind == "int" and value.kind in ("int", "bool")
    return (
        replace(typed(value.node, "int"), dtype=wanted.dtype)
        if is_whole
        else numbers.to_type(value, wanted.dtype)
    )


def imputed(step: Any, cells: list[Value]) -> list[Value]:
    """A `SimpleImputer` on objects. One of NaN leaves None alone."""
    marker, made, marks = step.missing_values, [], []
    for value, fill in zip(cells, step.statistics_):
        is_spared = isinstance(marker, float) and np.isnan(marker) and value.gap is None
        is_marked = (
            lift(False)
            if is_spared
            else tables.is_in(value, [value.gap if lift(marker).kind == "gap" else marker])
        )
        marks.append(is_marked)
        if lift(fill).kind != "gap" or getattr(step, "keep_empty_features", False):
            made.append(choose(is_marked.node, fill, value.plain))
    return made + [marks[at] for at in (step.indicator_.features_ if step.add_indicator else [])]
