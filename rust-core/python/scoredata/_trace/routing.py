"""The steps of scikit-learn that only hand columns to other steps, or to a function."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import loops, parts
from .arrays import Array, Sparse
from .frames import Frame
from .hooks import Shape
from .loops import cells_of
from .tape import Refusal, State
from .values import Value
from .whole import Whole


def within(name: str, run: Callable[[], Any]) -> Any:
    """Runs one step. After an error the tape still names it."""
    tape, outer = State.tape, State.tape.step
    tape.step = f"{outer} > {name!r}" if outer else f"step {name!r}"
    made = run()
    if isinstance(made, Whole):
        made._as_value()
    tape.step = outer
    return made


def of_function(step: Any, given: Any, shape: Shape | None) -> Any:
    """What a `FunctionTransformer` gives."""
    given = sys.modules["sklearn.utils"].check_array(given) if step.validate else given
    function = State.tape.replaced.get(id(step.func), step.func)
    made = (
        loops.run(functools.partial(function, **step.kw_args or {}), given) if function else given
    )
    if not shape or (isinstance(made, Frame) and not step.feature_names_out):
        return made
    return parts.dressed(cells_of(made), shape, given._mask)


def _select(given: Any, columns: Any) -> Any:
    """The columns that a `ColumnTransformer` picks."""
    if not isinstance(given, Frame):
        return (given.toarray() if isinstance(given, Sparse) else given)[:, columns]
    ends = [columns.start, columns.stop] if isinstance(columns, slice) else np.ravel(columns)
    return (given.loc if any(isinstance(it, str) for it in ends) else given.iloc)[:, columns].copy()


def _branch(step: Any, given: Any) -> list[Value]:
    return cells_of(given if isinstance(step, str) else loops.run(step.transform, given))


def of_columns(step: Any, given: Any) -> list[Value]:
    """What a `ColumnTransformer` gives."""
    kept = (it for it in step.transformers_ if it[1] != "drop")
    return _side_by_side(step, [(name, it, _select(given, own)) for name, it, own in kept])


def of_union(step: Any, given: Any) -> list[Value]:
    """What a `FeatureUnion` gives."""
    kept = (it for it in step.transformer_list if it[1] not in ("drop", None))
    return _side_by_side(step, [(name, it, given) for name, it in kept])


def _side_by_side(step: Any, branches: list[tuple[str, Any, Any]]) -> list[Value]:
    """The results of some branches. Each that is refused is named."""
    cells, refusals, outer = [], [], State.tape.step
    for name, inner, given in (it for it in branches if it[2]._cells()):
        weight = (step.transformer_weights or {}).get(name)
        try:
            made = within(name, functools.partial(_branch, inner, given))
        except Refusal as refusal:
            refusals.append(str(refusal))
            State.tape.step = outer
            continue
        cells += made if weight is None else (Array.of(made) * weight)._cells()
    if refusals:
        State.tape.refusal = Refusal("\n\n".join(refusals))
        raise State.tape.refusal
    return cells
