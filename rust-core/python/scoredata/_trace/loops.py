"""A step that loops over the rows. It is run on a batch of one row, once for each way through it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from . import operations
from .arrays import Array
from .branches import Result, Running, explore
from .columns import Column
from .frames import Frame
from .stand import Loop, Stand
from .tape import State, refuse
from .values import Value, lift
from .whole import Whole


def cells_of(made: Any) -> list[Value]:
    """The columns of a step's result."""
    if isinstance(made, Whole):
        made._as_value()
    if not isinstance(made, Stand) or (isinstance(made, Array) and made._axis):
        refuse("its result is not made of the given columns, one row for each")
    if made._mask not in (None, State.tape.reach):
        refuse("it drops rows", "Filter the rows in the query instead")
    return made._cells()


def of_one_row(thing: Any) -> Any:
    """A real list, array or frame of one row, as a stand-in."""
    if isinstance(thing, (Stand, Whole)) or len(thing) != 1:
        return thing
    if isinstance(thing, (pd.DataFrame, pd.Series)):
        cells = [lift(it.iloc[0]) for _, it in pd.DataFrame(thing).items()]
        return Frame(thing.columns, cells) if thing.ndim == 2 else Column(cells[0], thing.name)
    (row,) = thing
    if type(row) is dict or type(row).__name__ == "Row":
        items = row if type(row) is dict else row._items
        return Frame(items, [operations.inferred(lift(it)) for it in items.values()])
    is_flat = isinstance(row, Stand) or not isinstance(row, (list, tuple, np.ndarray))
    cells = [operations.inferred(lift(it)) for it in ([row] if is_flat else row)]
    return Array.of(operations.in_one_array(cells, by_pandas=False), None, is_flat)


def run(step: Callable[[Any], Any], given: Any) -> Any:
    """Calls a step. If it turns out to loop over the rows, it is called again for each path."""
    spare, name = given.copy() if isinstance(given, Stand) else given, State.tape.step
    try:
        return step(given)
    except Loop:
        State.tape.step = name
    last: list[Any] = []

    def path() -> Result:
        Running.loop = Running.path
        made = of_one_row(step(spare.copy()))
        cells = made._cells() if isinstance(made, Stand) and made._mask is None else cells_of(made)
        if last and list(getattr(made, "_names", [len(cells)])) != list(
            getattr(last[0], "_names", [len(last[0]._cells())])
        ):
            refuse("its columns depend on the rows at hand")
        last[:] = [made]
        return dict(enumerate(cells))

    before = Running.loop
    try:
        found = explore(path, [])
    finally:
        Running.loop = before
    return last[0]._with(list(found.values()), None)


Stand.functions["of_one_row"] = of_one_row
