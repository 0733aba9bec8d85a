"""Walks a pipeline with stand-ins. What only routes columns is followed, what the library reads
becomes a node, and the rest runs its own code."""

from __future__ import annotations

import copy
import functools
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from . import loops, parts, tables
from .arrays import Sparse, as_array
from .branches import OTHER, Running, pin
from .hooks import Record, Shape, package_of
from .loops import cells_of
from .parts import Checkpoint
from .routing import of_columns, of_function, of_union, within
from .rowwise import Records
from .scalars import is_scalar
from .stand import Stand, holds_stand
from .tape import Node, State, forbid, negate, node, only, refuse, unknown, users_frames
from .values import OBJECT, Value, lift
from .vectorizers import of_records, vectorized
from .whole import Whole
from .writer import Columns

WRAPPERS = """Voting Stacking Calibrated _Calibrated OneVsRest MultiOutput Frozen TransformedTarget
    FixedThreshold TunedThreshold"""
"""How the names of the classes start that give their members the rows as they are."""
MEMBERS = ["estimators_", "estimator_", "regressor_", "calibrated_classifiers_", "best_estimator_"]


def is_a(instance: Any, name: str) -> bool:
    return any(
        it.__name__ == name and package_of(it) in ("sklearn", "imblearn")
        for it in type(instance).__mro__
    )


class Walk:
    """One trace of a pipeline, beside the record of a live run."""

    def __init__(self, record: Record):
        self._record, self._turns = record, Counter[tuple[int, str]]()
        self._called: dict[tuple[int, Node], Node] = {}
        self._is_strict = False
        """Whether an estimator has been met that raises an error for a level it has not seen."""
        self.checkpoints: list[Checkpoint] = []
        self.predictions: dict[tuple[Node, ...], Node] = {}
        """For the columns that are an estimator's own answer, the node that calls it."""

    def handle(self, instance: Any, method: str, bound: Any, arguments: Any, settings: Any) -> Any:
        given = arguments[0]
        if not holds_stand(given):
            return bound(*arguments, **settings)
        if isinstance(given, Whole):
            given._as_value()
        if is_a(instance, "LabelEncoder"):
            return _label_codes(instance, bound, given)
        if not isinstance(given, Stand) or not (given._rank or isinstance(given, Sparse)):
            unknown(f"calling {type(instance).__name__} on one row at a time")
        if arguments[1:] or settings:
            unknown(f"{type(instance).__name__}.{method} with more arguments")
        turn = self._turns[id(instance), method]
        self._turns[id(instance), method] += 1
        if is_a(instance, "Pipeline"):
            given = self._through(instance, given, with_final=method == "transform")
            name, last = instance.steps[-1]
            return (
                given
                if method == "transform"
                else within(name, lambda: getattr(last, method)(given))
            )
        if is_a(instance, "BaseSearchCV"):
            return getattr(instance.best_estimator_, method)(given)
        call = self._record.find(instance, method, turn)
        if is_a(instance, "FunctionTransformer"):
            return of_function(instance, given, call.shape if call else None)
        if not call or not call.shape:
            refuse(
                f"{type(instance).__name__}.{method} gives no frame or array on the real rows",
                "Pass rows that reach it, and let it give pandas or NumPy",
            )
        if given._mask is not None and not any(users_frames()):
            refuse("a step before it drops rows", "Filter the rows in the query instead")
        point = Checkpoint(instance, method, turn)
        with only(given._mask):
            if method != "transform":
                return self._predict(point, given, call.shape)
            cells = self._transform(point, given, call.shape)
        if cells is not None:
            return parts.dressed(cells, call.shape, given._mask)
        return self._by_its_code(instance, lambda: bound(given))

    def _through(self, pipeline: Any, given: Any, with_final: bool) -> Any:
        for _, name, step in pipeline._iter(with_final=with_final):
            given = within(name, functools.partial(loops.run, step.transform, given))
        return given

    def _by_its_code(self, step: Any, run: Callable[[], Any]) -> Any:
        """Traces a library's step that the reader has refused."""
        reason = parts.Unread.reason
        try:
            return run()
        except Exception:
            if package_of(type(step)) != "sklearn":
                raise
            State.tape.refusal = None
            refuse(
                f"{type(step).__name__} is neither read nor traced", reason[:1].upper() + reason[1:]
            )

    def _transform(self, point: Checkpoint, given: Any, shape: Shape) -> list[Value] | None:
        step = point.instance
        if is_a(step, "ColumnTransformer"):
            return of_columns(step, given)
        if is_a(step, "FeatureUnion"):
            return of_union(step, given)
        if is_a(step, "DictVectorizer") and isinstance(given, Records):
            return of_records(step, given.frame)
        if is_a(step, "CountVectorizer"):
            return vectorized(step, given._cells()[0])
        if is_a(step, "SimpleImputer") and step.statistics_.dtype == OBJECT:
            return parts.imputed(step, given._cells())
        cells, own = parts.cells_for(step, given), parts.as_library_class(step)
        if not parts.is_read(own, given, cells):
            return None
        return parts.results(node("transform", self._frame(point, given, cells), part=own), shape)

    def _frame(self, point: Checkpoint, given: Any, cells: list[Value]) -> Node:
        for at, (name, it, own) in enumerate(zip(parts.names_of(given), cells, given._cells())):
            if (
                it.node.op not in ("input", "result")
                and it.kind == own.kind
                and it.is_category == own.is_category
            ):
                point.columns.append((at, name, it))
        if point.columns and given._mask is None and not Running.path:
            self.checkpoints.append(point)
        return parts.frame_node(given, cells)

    def _predict(self, point: Checkpoint, given: Any, shape: Shape) -> Any:
        estimator, method = point.instance, point.method
        undo = getattr(getattr(estimator, "transformer_", None), "inverse_func", None)
        if (
            is_a(estimator, "TransformedTargetRegressor")
            and undo
            and not isinstance(undo, np.ufunc)
        ):
            made = undo(
                estimator.regressor_.predict(given).reshape(-1, 1),
                **estimator.transformer_.inv_kw_args or {},
            )
            return parts.dressed(cells_of(made), shape, given._mask)
        frames: list[Node] = []
        part = self._member(point, given, frames)
        key, rules = (id(estimator), frames[-1]), [] if self._is_strict else ["scores_unseen"]
        called = self._called.setdefault(
            key, node("predict", *frames[::-1], texts=rules, part=part)
        )
        if method == "predict" and hasattr(estimator, "classes_"):
            cells = parts.classes(called, estimator)
            if not hasattr(estimator, "predict_proba"):
                self.predictions[(cells[0].node,)] = called
        elif method == "decision_function" and hasattr(estimator, "classes_"):
            cells = parts.results(called, shape, "margin")
        else:
            # A booster gives only the second of two probabilities.
            is_second = type(estimator).__name__ == "Booster" and shape.layout == "flat"
            cells = parts.results(called, shape, "score" if is_second else "result")
            nodes = tuple(it.node for it in cells)
            self.predictions[nodes] = called
            if method == "predict_proba" and len(nodes) == 2:
                self.predictions[nodes[1:]] = called
        return parts.dressed(cells, shape, given._mask)

    def _member(self, point: Checkpoint, given: Any, frames: list[Node]) -> Any:
        """A copy of an estimator in which each pipeline's steps give way to the frame that they
        make. `frames` gets those, and last the estimator's own."""
        estimator = point.instance

        def inner(member: Any, own: Any = given) -> Any:
            return self._member(Checkpoint(member, None, 0), own, frames)

        made = copy.copy(estimator)
        if is_a(estimator, "Pipeline"):
            name, last = estimator.steps[-1]
            own = inner(last, self._through(estimator, given, with_final=False))
            made.steps = [("traced", Columns(frames[-1])), (name, own)]
        elif type(estimator).__name__.startswith(tuple(WRAPPERS.split())) or is_a(
            estimator, "BaseSearchCV"
        ):
            is_direct = type(estimator).__name__ in ("FrozenEstimator", "_CalibratedClassifier")
            for name in ["estimator", "base_estimator"] if is_direct else MEMBERS:
                if (own := vars(estimator).get(name)) is not None:
                    vars(made)[name] = (
                        [inner(it) for it in own] if type(own) is list else inner(own)
                    )
        else:
            self._is_strict |= package_of(type(estimator)) == "xgboost"
            frames.append(self._frame(point, given, parts.cells_for(estimator, given)))
            return estimator if point.method is None else parts.as_library_class(estimator)
        cells = [
            lift(np.nan) if it.kind in ("mixed", "other", "span") else it for it in given._cells()
        ]
        frames.append(parts.frame_node(given, cells))
        return made


def _label_codes(encoder: Any, bound: Any, given: Any) -> Any:
    levels = list(encoder.classes_)
    if type(given) is list and is_scalar(given[0]):
        found = [pin(lift(it), lambda _: levels) for it in given]
        if any(it is OTHER for it in found):
            raise ValueError("y contains previously unseen labels")
        return bound(found)

    def code(value: Value) -> Value:
        forbid(
            negate(tables.is_in(value, levels).node), "has a level that LabelEncoder does not know"
        )
        return tables.mapped(value, {level: at for at, level in enumerate(levels)})

    return as_array(given).ravel()._each(code)
