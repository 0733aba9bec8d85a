"""Catches the calls of fitted objects, whoever makes them: on real rows, and on stand-ins."""

from __future__ import annotations

import functools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.core.reshape import encoding

from .patches import replace_in
from .tape import Node
from .values import Value, describe

LIBRARIES = {"sklearn", "imblearn", "xgboost", "lightgbm", "catboost", "skopt", "flaml"}
LIBRARIES |= {"category_encoders", "feature_engine", "optbinning", "interpret"}
METHODS = ("transform", "predict", "predict_proba", "decision_function")
ROOTS = [("sklearn.base", "BaseEstimator"), ("catboost", "CatBoost")]
ROOTS += [("lightgbm", "Booster"), ("xgboost", "Booster")]

Handler = Callable[[Any, str, Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]
"""Is given the object, the method's name, the bound method, and its arguments."""


def package_of(thing: Any) -> str:
    return str(getattr(thing, "__module__", "")).partition(".")[0]


class _Hook:
    """A method that a handler is asked about. It is there only where the real one is."""

    def __init__(self, real: Any, name: str, handle: Handler):
        self._real, self._name, self._handle = real, name, handle

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        bound = self._real.__get__(instance, owner)
        if instance is None:
            return bound
        return functools.wraps(bound)(
            lambda *given, **settings: self._handle(instance, self._name, bound, given, settings)
        )


@contextmanager
def hooked(handler: Handler) -> Iterator[None]:
    """Hands over each call in this thread, apart from those that an object makes of itself."""
    thread, running = threading.get_ident(), set()

    def handle(instance: Any, name: str, bound: Any, given: Any, settings: Any) -> Any:
        if threading.get_ident() != thread or id(instance) in running:
            return bound(*given, **settings)
        running.add(id(instance))
        try:
            return handler(instance, name, bound, given or (settings.pop("X", None),), settings)
        finally:
            running.discard(id(instance))

    pending: list[Any] = [getattr(sys.modules.get(module), name, None) for module, name in ROOTS]
    classes: set[type] = set()
    while pending:
        if kind := pending.pop():
            classes.update(kind.__mro__)
            pending += type.__subclasses__(kind)
    with ExitStack() as stack:
        for kind in (it for it in classes if package_of(it) in LIBRARIES):
            for name in (it for it in METHODS if it in vars(kind)):
                replace_in(stack, kind, name, _Hook(vars(kind)[name], name, handle))
        if "joblib" in sys.modules:
            stack.enter_context(sys.modules["joblib"].parallel_backend("sequential"))
        yield


@dataclass(frozen=True)
class Shape:
    """What a method gave: a frame, a series, an array, a flat array or a sparse matrix."""

    layout: str
    names: list[Any]
    types: list[Value]

    @staticmethod
    def of(made: Any) -> Shape | None:
        blank = Node("blank")
        if isinstance(made, (pd.DataFrame, pd.Series)):
            table = pd.DataFrame(made)
            types = [describe(blank, it) for _, it in table.items()]
            return Shape("frame" if made.ndim == 2 else "series", list(table.columns), types)
        if not isinstance(made, np.ndarray) and not hasattr(made, "toarray") or made.ndim > 2:
            return None
        layout = "sparse" if hasattr(made, "toarray") else "array" if made.ndim == 2 else "flat"
        width = made.shape[1] if made.ndim == 2 else 1
        if made.dtype.kind in "biuf":
            types = [describe(blank, pd.Series([], dtype=made.dtype))] * width
        else:
            held = made.dtype if made.dtype.kind in "mM" else object
            types = [
                describe(blank, pd.Series(it, dtype=held)) for it in made.reshape(len(made), -1).T
            ]
        return Shape(layout, list(range(width)), types)


@dataclass
class Call:
    method: str
    given: Any
    shape: Shape | None


@dataclass
class Record:
    """The calls that a live run made, by the identity of their objects."""

    calls: dict[int, list[Call]] = field(default_factory=dict)
    dummies: set[str] = field(default_factory=set)
    """The columns that `get_dummies` made."""

    def find(self, instance: Any, method: str | None, turn: int) -> Call | None:
        own = [it for it in self.calls.get(id(instance), []) if method in (None, it.method)]
        return own[turn % len(own)] if own else None


@contextmanager
def recording(wanted: set[int] | None = None) -> Iterator[Record]:
    """Records the shapes of all results, or else what the `wanted` objects are given."""
    record, get_dummies = Record(), encoding._get_dummies_1d

    def handle(instance: Any, name: str, bound: Any, given: Any, settings: Any) -> Any:
        is_kept = wanted is not None and id(instance) in wanted and hasattr(given[0], "copy")
        kept = given[0].copy() if is_kept else None
        made = bound(*given, **settings)
        shape = Shape.of(made) if wanted is None else None
        record.calls.setdefault(id(instance), []).append(Call(name, kept, shape))
        return made

    def dummies(data: Any, *given: Any, **settings: Any) -> Any:
        made = get_dummies(data, *given, **settings)
        record.dummies.update(map(str, made))
        return made

    with hooked(handle), ExitStack() as stack:
        # Every call of get_dummies comes to this, under whatever name it is made.
        replace_in(stack, encoding, "_get_dummies_1d", dummies)
        yield record
